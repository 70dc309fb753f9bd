"""Walking a message as plain JSON, so that new kinds of content are read before any library can."""

import zlib
from functools import lru_cache

import regex

from chatsieve.telegram.post import Json, Sender, identify
from chatsieve_model.engine import clean
from chatsieve_model.records import FILE

WORDS_PER_NAME = 4
SPELT_IN_EMOJI = "kind:spelt_in_emoji"
EMOJI_TO_SPELL = 6  # Different ones. Custom emoji can be letters, which a bot cannot see.
MOST_EMOJI_TOKENS = 30
_CHAT_TYPES = ("private", "group", "supergroup", "channel")
_NAME_WORD = regex.compile(r"\w{2,30}|\p{Extended_Pictographic}")

# Fields whose strings a reader sees or taps, at any depth
_WORDS = frozenset(
    {"text", "caption", "title", "name", "description", "question", "explanation", "option_text"}
    | {"summary", "credit", "expression", "alternative_text", "prize_description", "address"}
    | {"first_name", "last_name", "phone_number", "vcard", "file_name", "performer"}
    | {"switch_inline_query", "switch_inline_query_current_chat", "query"}
)
_BYLINES = frozenset({"sender_tag", "author_signature", "sender_user_name"})
# What someone else wrote in this group, or what is no content
SKIPPED = frozenset(
    {"reply_to_message", "pinned_message", "poll_message", "checklist_message", "giveaway_message"}
    | {"suggested_post_message", "poll_option_deleted", "thumbnail", "premium_animation"}
    | {"added_by_user", "added_by_chat", "completed_by_user", "completed_by_chat", "receiver_user"}
    | {"new_chat_photo", "chat_background_set", "video_chat_participants_invited"}
    # Older names, which the server still sends beside today's
    | {"thumb", "new_chat_member", "new_chat_participant", "left_chat_participant"}
)


def covered(text: str, entity: Json) -> str:
    start, end = 2 * entity["offset"], 2 * (entity["offset"] + entity["length"])
    return text.encode("utf-16-le", "replace")[start:end].decode("utf-16-le", "ignore")


@lru_cache(maxsize=2_000)
def _name_tokens(name: str, kind: str) -> tuple[str, ...]:
    words = _NAME_WORD.findall(clean(name).lower())
    return tuple(f"{kind}:{word}" for word in words[:WORDS_PER_NAME])


class Contents:
    def __init__(self, own: str) -> None:
        self.lines = [own] if own else []
        self.tokens: list[str] = []
        self.byline = ""
        self.sources: list[str] = []

    def walk(self, value: object) -> None:
        if isinstance(value, list):
            for item in value:
                self.walk(item)
        elif isinstance(value, dict):
            if "id" in value and ("is_bot" in value or value.get("type") in _CHAT_TYPES):
                self.source(identify(value))
                return
            if value.get("type") == "text_mention" and "user" in value:
                # The name is not the writer's, nor shown.
                self.lines.append(f"tg://user?id={value['user'].get('id')}")
                if username := value["user"].get("username"):
                    self.sources.append(f"@{username}")
                value = {"text": value.get("text")}
            self._note_structure(value)
            for key, item in value.items():
                self._read(key, item)

    def _read(self, key: str, value: object) -> None:
        if key in _WORDS:
            at = len(self.lines)
            if words := self._inline(value):
                self.lines.insert(at, words)  # Ahead of the addresses that hide behind them
        elif key == "url" and isinstance(value, str):
            if not any(value in line for line in self.lines[:1] + self.lines[-10:]):
                self.lines.append(value)
        elif key in _BYLINES and isinstance(value, str):
            self.name(value, "title")
            self.sources.append(value)
        elif key in ("sticker", "animation") and isinstance(value, dict):
            # Everybody sends the same ones, so each is a clue and none is an advert's own file.
            if "file_unique_id" in value:
                self.tokens.append(f"{key}:{value['file_unique_id']}")
            if "set_name" in value:
                self.tokens.append(f"stickers:{value['set_name']}")
        elif key == "photo" and isinstance(value, list):
            self.walk(value[-1:])  # One picture in several sizes
        elif key not in SKIPPED:
            self.walk(value)

    def _inline(self, value: object) -> str:
        """Rich text is a tree, and a change of style can fall in the middle of a word."""
        if isinstance(value, list):
            return "".join(map(self._inline, value))
        if isinstance(value, dict):
            self.walk({key: item for key, item in value.items() if key != "text"})
            return self._inline(value.get("text"))
        return value if isinstance(value, str) else ""

    def _note_structure(self, value: Json) -> None:
        if "file_unique_id" in value:
            self.tokens.append(f"{FILE}{value['file_unique_id']}")
        if value.keys() == {"chat", "id"}:  # All that a bot is told of a story
            self.tokens.append(f"{FILE}story {value['chat'].get('id')} {value['id']}")

    def note_entities(self, text: str, entities: list[Json]) -> None:
        emoji = [each["custom_emoji_id"] for each in entities if each["type"] == "custom_emoji"]
        distinct = list(dict.fromkeys(emoji))
        self.tokens += [f"emoji:{each}" for each in distinct[:MOST_EMOJI_TOKENS]]
        if len(distinct) >= EMOJI_TO_SPELL and sum(map(str.isalpha, text)) < len(emoji):
            self.tokens += [SPELT_IN_EMOJI, f"{FILE}emoji {zlib.crc32(' '.join(emoji).encode())}"]
        linked = (each for each in entities if each["type"] in ("text_mention", "text_link"))
        if any(each.get("length") and not clean(covered(text, each)).strip() for each in linked):
            self.tokens.append("kind:hidden_link")

    def disown_files(self, quoted: Json) -> None:
        """A quoted picture is a clue, but calling the quote spam does not make the picture so."""
        theirs = Contents("")
        theirs.walk(quoted)
        files = {token for token in theirs.tokens if token.startswith(FILE)}
        self.tokens = [f"quoted {token}" if token in files else token for token in self.tokens]

    def source(self, who: Sender) -> None:
        self.tokens.append(f"source:{who.id}")
        self.name(who.name, "title")
        self.sources.append(who.signature)

    def name(self, name: str, kind: str) -> None:
        self.tokens += _name_tokens(name, kind)
        if len(name) > len(self.byline):
            self.byline = name
