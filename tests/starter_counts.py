"""Counts the starter set into the files that ship: python -m tests.starter_counts"""

import gzip
import json
import re
import zlib
from collections import Counter, defaultdict
from itertools import starmap

from chatsieve_model import starter
from chatsieve_model.records import LABELS, Example, Message
from chatsieve_model.store.counts import Tally
from chatsieve_model.text.tokens import EVERY_MESSAGE, PLAIN, TOKENIZER_NUMBER, Reading
from tests.shared_data import rows

LANGUAGES = sorted({path.name[:2] for path in starter.FOLDER.glob("examples/*")})

# Chosen on the corpora's training halves. Model-written text repeats itself, in phrases above all,
# so an example counts for less than a real message.
WORTH = 0.6
WORTH_OF_PHRASES = 0.5
LONG_HAM_WORDS, WORTH_OF_LONG_HAM = 30, 3  # It alone holds the everyday words of written prose.
HAM_PER_SPAM = 2.7  # By tokens, in every language, so that none looks spammier than another
# A good message is shorter than spam. Where there is real ham to tell, these bring its scores to
# the built-in cut-offs.
HAM_LENGTH, USUAL_HAM_LENGTH = {"ru": 0.47, "zh": 0.61}, 0.55
# So that they are most of the ham. Chosen by cross-validation, and on flea_market's training half.
ADVERTS_WORTH = {"spam": 3, "ham": 5}

# What the writers made up must teach nothing. That there is a link, a mention or a number does.
INVENTED_TOKENS = ("host:", "zone:", "address:", "mention:", "number:")
# Names that recur. Any other goes with the tokens of a single message.
INVENTED_NAMES = re.compile(r"\b(?:Aldous|Helena|Camille|Wiryo|Ferri|Стефанія)\b")
# The tokenizer would read most of these as words, having no scheme to go by.
BARE_ADDRESS = re.compile(
    r"""(?<![a-zA-Z\d/.@-])[a-zA-Z\d][a-zA-Z\d.@-]*(?:\.|\ \.\ |\ \(punkt\)\ )
    (?:example|click|vip|shop|fun|cc|bet|win|pro|support|store|live|buzz|network|icu|help|gift|gg
    |club|sbs|ltd|love|events|estate|cash|best|asia|art)(?![a-z])""",
    re.VERBOSE,
)
CONTACT = re.compile(r"(?:https?://|@|[a-z\d.-]+\.[a-z]{2,}\b)[!-~]*|\d(?:[ ()-]*\d){6,}")


def edition():
    sources = sorted(starter.FOLDER.glob("*/*.jsonl"))
    texts = b"".join(line for path in sources for line in path.read_bytes().splitlines())
    return zlib.crc32(texts, TOKENIZER_NUMBER)


def without_inventions(text):
    return INVENTED_NAMES.sub("", BARE_ADDRESS.sub(" https://host.example", text))


def without_contacts(text):
    """For the textbook methods, to which an address is only more words."""
    return CONTACT.sub(" ", without_inventions(text))


def tallied(examples):
    """Each token's messages, and its weights in spam and in ham."""
    counts = defaultdict(lambda: [0, 0, 0])
    for example in examples:
        reading = Reading(Message(without_inventions(example.message.text)))
        is_long_ham = example.label == "ham" and len(reading.pairs) >= LONG_HAM_WORDS
        weight = reading.weight * (WORTH_OF_LONG_HAM if is_long_ham else 1)
        for token in (*reading.tokens, EVERY_MESSAGE):
            if not token.startswith(INVENTED_TOKENS):
                counts[token][0] += 1
                counts[token][1 + LABELS.index(example.label)] += weight
    return counts


def balanced(language, counts):
    """With as much ham to each spam as any other language."""
    spam, ham = (sum(row[at] for row in counts.values()) for at in (1, 2))
    balance = HAM_PER_SPAM * HAM_LENGTH.get(language, USUAL_HAM_LENGTH) * spam / ham
    found = {token: [*row[:2], balance * row[2]] for token, row in counts.items()}
    found[EVERY_MESSAGE][2] = HAM_PER_SPAM * found[EVERY_MESSAGE][1]
    return found


def pooled(languages):
    """Each token's messages, and its weights as if in one language: a group speaks only one."""
    sums, crowding, largest = defaultdict(lambda: [0, 0, 0]), Counter(), 0
    for counts in languages:
        largest = max(largest, size := sum(counts[EVERY_MESSAGE][1:]))
        for token, row in counts.items():
            sums[token] = [old + new for old, new in zip(sums[token], row, strict=True)]
            crowding[token] += sum(row[1:]) ** 2 / size
    for token, (messages, spam, ham) in sums.items():
        share = min(1, largest * crowding[token] / (spam + ham) ** 2)
        yield token, messages, (share * spam, share * ham)


def tuned(languages):
    """Without the tokens of a single message, which are three in four and catch nothing."""
    found = {}
    for token, messages, (spam, ham) in pooled(starmap(balanced, languages.items())):
        worth = WORTH * (WORTH_OF_PHRASES if token.startswith(("pair:", "triple:")) else 1)
        if messages > 1:
            found[token] = [round(worth * spam), round(worth * ham)]
    return found


def adverts():
    """Honest ones, and the scams that pose as them."""
    found = defaultdict(lambda: [0, 0])
    for at, label in enumerate(LABELS):
        languages = [
            tallied(
                Example(Message.of(row["text"]), label) for row in listed if row["label"] == label
            )
            for listed in map(rows, sorted(starter.FOLDER.glob("adverts/*")))
        ]
        for token, _, weights in pooled(languages):
            found[token][at] = round(ADVERTS_WORTH[label] * weights[at])
    return found


def plain():
    tally = Tally()
    for example in starter.examples("*"):
        tally.count(Example(Message(without_contacts(example.message.text)), example.label), +1)
    return {token: row for token, *row in tally.drain() if token.startswith(PLAIN)}


def packed(counts):
    alike = defaultdict(list)
    for token, row in sorted(counts.items()):
        alike[tuple(row)].append(token)
    labels = Counter(example.label for example in starter.examples("*"))
    return starter.Counted(edition(), labels["spam"], labels["ham"], sorted(alike.items()))


def main():
    languages = {language: tallied(starter.examples(language)) for language in LANGUAGES}
    for part, counts in {"tuned": tuned(languages), "adverts": adverts(), "plain": plain()}.items():
        text = json.dumps(packed(counts), ensure_ascii=False, separators=",:")
        (starter.FOLDER / f"{part}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main()
