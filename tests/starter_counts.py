"""Counts the starter set into the files that ship: python -m tests.starter_counts"""

import gzip
import json
import zlib
from collections import Counter, defaultdict

from chatsieve_model import starter
from chatsieve_model.records import Example, Message
from chatsieve_model.store.counts import Tally
from chatsieve_model.text.tokens import EVERY_MESSAGE, PLAIN, TOKENIZER_NUMBER
from tests.shared_data import rows

LANGUAGES = sorted({path.name[:2] for path in starter.FOLDER.glob("examples/*")})

# Chosen on the corpora's training halves. Model-written text repeats itself, in phrases above all,
# so an example counts for less than a real message.
WORTH = 0.6
WORTH_OF_PHRASES = 0.3
HAM_PER_SPAM = 2.7  # By weight, in every language, so that none looks spammier than another
# Where there is real ham to tell, these bring its scores to the built-in cut-offs.
HAM_WORTH = {"en": 1.06, "ru": 0.86, "zh": 1.4}
ADVERTS_WORTH = 5  # So that they are most of the ham. Chosen on other adverts than tests/data's.


def edition():
    sources = sorted(starter.FOLDER.glob("*/*.jsonl"))
    texts = b"".join(line for path in sources for line in path.read_bytes().splitlines())
    return zlib.crc32(texts, TOKENIZER_NUMBER)


def tallied(examples):
    tally = Tally()
    for example in examples:
        tally.count(example, +1)
    return {token: row for token, *row in tally.drain()}


def pooled(languages):
    """Each token's messages, and its weights as if in one language: a group speaks only one."""
    sums, crowding, largest = defaultdict(lambda: [0, 0, 0]), Counter(), 0
    for language, counts in languages.items():
        *_, all_spam, all_ham = counts[EVERY_MESSAGE]
        balance = HAM_PER_SPAM * all_spam / all_ham if all_spam else 1
        largest = max(largest, size := all_spam + balance * all_ham)
        for token, (spam, ham, spam_weight, ham_weight) in counts.items():
            if not token.startswith(PLAIN):
                worth = HAM_WORTH.get(language, 1) if token != EVERY_MESSAGE else 1
                added = (spam + ham, spam_weight, worth * balance * ham_weight)
                sums[token] = [old + new for old, new in zip(sums[token], added, strict=True)]
                crowding[token] += (added[1] + added[2]) ** 2 / size
    for token, (messages, spam, ham) in sums.items():
        share = min(1, largest * crowding[token] / (spam + ham) ** 2)
        yield token, messages, (share * spam, share * ham)


def tuned(languages):
    """Without the tokens of a single message, which are three in four and catch nothing."""
    found = {}
    for token, messages, (spam, ham) in pooled(languages):
        worth = WORTH * (WORTH_OF_PHRASES if token.startswith(("pair:", "triple:")) else 1)
        if messages > 1:
            found[token] = [round(worth * spam), round(worth * ham)]
    return found


def adverts():
    languages = {
        path.name: tallied(Example(Message.of(row["text"]), "ham") for row in rows(path))
        for path in sorted(starter.FOLDER.glob("adverts/*"))
    }
    return {token: [0, round(ADVERTS_WORTH * ham)] for token, _, (_, ham) in pooled(languages)}


def packed(counts, languages):
    alike = defaultdict(list)
    for token, row in sorted(counts.items()):
        alike[tuple(row)].append(token)
    spam, ham = (sum(each[EVERY_MESSAGE][at] for each in languages.values()) for at in (0, 1))
    return starter.Counted(edition(), spam, ham, sorted(alike.items()))


def main():
    languages = {language: tallied(starter.examples(language)) for language in LANGUAGES}
    everything = tallied(starter.examples("*"))
    plain = {token: row for token, row in everything.items() if token.startswith(PLAIN)}
    for part, counts in {"tuned": tuned(languages), "adverts": adverts(), "plain": plain}.items():
        text = json.dumps(packed(counts, languages), ensure_ascii=False, separators=",:")
        (starter.FOLDER / f"{part}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main()
