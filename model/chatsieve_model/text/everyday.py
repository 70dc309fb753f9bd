"""What looks like a way to reach an advertiser, and is not."""

import regex

_DAY, _YEAR = r"(?:3[01]|[0-2]?\d)", r"(?:19|20)\d\d"
_MONTH = rf"(?:\.{_DAY}\.|/{_DAY}/|-{_DAY}-)"  # Or the day, where the month comes first
_DATE = rf"(?:{_DAY}-)?{_DAY}{_MONTH}(?:{_YEAR}|\d\d)|{_YEAR}{_MONTH}{_DAY}"
_TIME = r"[0-2]?\d[.:][0-5]\d(?::[0-5]\d)?"
_MILLIONS = r"\d{1,3}[ .,]?\d\d0(?:[ .,]?000){1,2}"
_FIGURE = rf"(?>(?:{_DATE}|{_MILLIONS}|{_TIME}|{_YEAR})(?!\d))"
_GAP = r"[\s()./:–—-]"
# As long as a phone number, and no part of one
_FIGURES = (
    rf"(?=(?:\d{_GAP}{{0,3}}){{7}})(?<![\w@/+]|\d{_GAP}{{1,3}})"
    rf"{_FIGURE}(?:[\s(/–—-]{{1,3}}{_FIGURE})*+(?![\s().-]{{0,2}}\d)"
)
_BOT_OF_COMMAND = r"(?=@)(?<=(?<!\S)/\w{1,32})@\w+bot\b"
_CALL = r"(?<![\w/])@(?:admins?|administrators?|mods?|moderators?|админы?|all|everyone)\b"
EVERYDAY = regex.compile(f"{_FIGURES}|{_BOT_OF_COMMAND}|{_CALL}", regex.IGNORECASE)

MENTION = regex.compile(r"(?<![\w/])@\w{4,}|tg://user\?id=\d+")
NAME_WORDS = 2

# A list, since no score tells "Thanks @ann" from "Try @ann". In the starter set's languages.
_COURTESY = regex.compile(
    r"""\b(?:thanks?(?:\ you)?(?:\ a\ lot|\ so\ much|\ very\ much|\ again)?|many\ thanks|thx|ty
    |cheers|hi|hello|hey|welcome(?:\ back)?|good\ (?:morning|evening|night|luck|job)|well\ done
    |congrat\w+|happy\ birthday|sorry|ok|okay|agreed
    |(?:большое\ )?спасибо(?:\ большое)?|спс|благодарю|привет|здравствуйте|добро\ пожаловать
    |доброе\ утро|добрый\ (?:день|вечер)|поздравляю|с\ дн[её]м\ рождения|дякую|привіт|вітаю
    |(?:muchas\ )?gracias|hola|obrigad[oa]|olá|danke|hallo|terima\ kasih|makasih|halo
    |ممنون|مرسی|سلام|谢谢|你好)\b""",
    regex.VERBOSE | regex.IGNORECASE,
)


def is_a_courtesy(text: str) -> bool:
    """Whether it only greets or thanks those whom it mentions."""
    rest, courtesies = _COURTESY.subn(" ", MENTION.sub(" ", text))
    # Someone with no username is mentioned by their name.
    return courtesies > 0 and len(regex.findall(r"\w+", rest)) <= NAME_WORDS * text.count("tg://")
