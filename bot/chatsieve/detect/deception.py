"""Detectors for what fools members whatever the words say: a borrowed name, or a program."""

from functools import lru_cache

import regex

from chatsieve.detect.detection import NEWCOMERS, Context, Detector, Finding
from chatsieve.store import groups
from chatsieve.store.incident_records import Hit, Weight
from chatsieve_model.engine import clean, word_skeleton

SHORTEST_UNIQUE_USERNAME = 10  # Shorter ones differ by a letter by chance.
MOST_WORDS_BESIDE_A_ROLE = 2  # With more, the name describes somebody's job.
LONGEST_ROLE = 3  # In words

_WORD = regex.compile(r"\p{Han}|[[\p{L}\p{M}\p{N}$]--\p{Han}--\p{Variation_Selector}]+", regex.V1)
_CAMEL_HUMP = regex.compile(r"(?<=\p{Ll}{2})(?=\p{Lu}\p{Ll})")
_STRETCHED = regex.compile(r"(\D)\1+")
_MIXED_SCRIPTS = regex.compile(r"\p{Latin}[\p{Cyrillic}\p{Greek}]|[\p{Cyrillic}\p{Greek}]\p{Latin}")
_EMOJI = regex.compile(r"\p{Extended_Pictographic}")
_TAGLINE = regex.compile(r"(?<=\w)\W*(?:[|•·(\[/–—]| - ).*")
_NUMBER_AT_THE_END = regex.compile(r"\d+(?![^\W_])")


def _words(name: str) -> list[str]:
    """In a form that look-alikes share."""
    words = _WORD.findall(_CAMEL_HUMP.sub(" ", clean(name)))
    return [word_skeleton(word).replace("rn", "m").replace("vv", "w") for word in words]


def _outline(words: list[str]) -> str:
    """Without the spaces and doubled letters, which a reader does not count."""
    return _STRETCHED.sub(r"\1", "".join(words))


def _vocabulary(listed: str) -> frozenset[str]:
    return frozenset("".join(_words(each)) for each in listed.split())


_ROLES = _vocabulary("""
    admin admins administrator administrators administration moderator moderators support staff
    helpdesk help-center help-centre customer-service customer-care
    админ админы администратор администрация модератор поддержка поддержки техподдержка саппорт
    адмін адміністратор адміністрація підтримка підтримки техпідтримка
    administrador administradora administración administração moderador moderadora soporte suporte
    atendimento administrateur modérateur assistance service-client kundendienst kundenservice
    amministratore moderatore supporto assistenza destek yönetici müşteri-hizmetleri
    dukungan layanan-pelanggan hỗ-trợ quản-trị
    الدعم دعم أدمن الإدارة خدمة-العملاء پشتیبانی پشتیبان ادمین
    एडमिन सपोर्ट सहायता 客服 管理员 管理員 群主
""")
_ROLE_OUTLINES = frozenset(_outline([role]) for role in _ROLES)
# These claim nothing by themselves, but dress up a role or a borrowed name.
_TRIMMINGS = _vocabulary("""
    official real team tech technical customer live online group chat community help service bot
    mod owner manager the telegram официальный официальная служба техническая тех чата группы бот
    офіційна технічна чату групи oficial técnico equipo equipe grupo del de do officiel technique
    groupe du offiziell gruppe ufficiale tecnico tecnica gruppo resmi teknik canlı ekibi grup tim
    viên kỹ-thuật nhóm الفني فريق المجموعة رسمی گروه فنی टीम ग्राहक 官方 在线 群
""")
# Beside these, a role is a trade.
_TRADES = _vocabulary("""
    system systems sys linux unix windows network database db server engineer developer nurse
    emotional ex former системный сетевой сис системний sistemas redes système réseau sistema sistem
    系统 网络
""")

_PROGRAM = regex.compile(
    r"""\.(?:apk[ms]?|xapk|ipa|exe|msi|msix|appx|scr|pif|cpl|bat|cmd|vb[es]|jse|wsf|hta|lnk|jar
        |dmg|pkg|deb|rpm|appimage)(?:\.(?:zip|rar|7z))?$
    # Programmers share scripts, so these count only when they pass for something else.
    |(?:\.(?:pdf|docx?|xlsx?|jpe?g|png|mp[34])[\s_]*|\u202e.*)\.(?:js|ps1|sh|com|reg|iso)$""",
    regex.VERBOSE | regex.IGNORECASE,
)
_PROGRAM_TYPE = regex.compile(
    r"""application/(?:vnd\.android\.package-archive|vnd\.microsoft\.portable-executable
    |x-(?:msdownload|msdos-program|ms-dos-executable|dosexec|msi|executable|apple-diskimage))""",
    regex.VERBOSE | regex.IGNORECASE,
)


def _copies_name(shown: str, real: str, *, is_unique: bool = False) -> bool:
    """Many people have one first name, so a single word needs more to be a copy."""
    theirs, ours = _words(shown), _words(real)
    bare = [word for word in theirs if word not in _TRIMMINGS or word in ours]
    if not ours or _outline(ours) not in (_outline(bare), _outline(bare[::-1])):
        return False
    has_its_emoji = set(_EMOJI.findall(shown)) & set(_EMOJI.findall(real))
    return is_unique or len(ours) > 1 or bool(has_its_emoji or _MIXED_SCRIPTS.search(shown))


def _borrows_name(shown: str, real: str) -> bool:
    """Either may have a tagline, such as "| never writes first", or a word such as "Chat"."""
    theirs, ours = _TAGLINE.sub("", shown), _TAGLINE.sub("", real)
    bare = " ".join(word for word in ours.split() if not _TRIMMINGS.issuperset(_words(word)))
    return _copies_name(shown, real) or _copies_name(theirs, ours) or _copies_name(theirs, bare)


def _copies_username(shown: str, real: str) -> bool:
    if _copies_name(shown, real, is_unique=True):
        return True
    theirs, ours = "".join(_words(shown)), "".join(_words(real))
    if len(ours) < SHORTEST_UNIQUE_USERNAME or real[-1].isdecimal():  # Namesakes number themselves.
        return False
    is_one_letter_off = regex.fullmatch(f"(?:{regex.escape(ours)}){{e<=1}}", theirs)
    return bool(is_one_letter_off) or sorted(shown.lower()) == sorted(real.lower())


def _is_only_a_role(shown: str, names: tuple[str, ...]) -> bool:
    """However it is spaced, and with nothing else but the group's or its admins' names."""
    joined = "".join(_words(_NUMBER_AT_THE_END.sub("", shown)))
    if not any(role in joined for role in _ROLES):
        return False
    own = {word for name in names for word in _words(_NUMBER_AT_THE_END.sub("", name))}
    known, word_ends = _ROLES | _TRIMMINGS | own, {0}
    for at in range(len(joined)):
        if at in word_ends:
            word_ends.update(at + len(word) for word in known if joined.startswith(word, at))
    return len(joined) in word_ends


def _claims_a_role(name: str) -> bool:
    """As "Kate | Support" does, and "Linux admin" or "Support the whales" does not."""
    words = [word for word in _words(_NUMBER_AT_THE_END.sub("", name)) if word not in _TRIMMINGS]
    is_a_slogan = regex.match(r"(?i)\W*support \w|.*\b(?:i|we) support\b", name)
    spans = [(at, at + size) for at in range(len(words)) for size in range(1, LONGEST_ROLE + 1)]
    if is_a_slogan or any("".join(words[start:end]) in _TRADES for start, end in spans):
        return False
    return any(
        _outline(words[start:end]) in _ROLE_OUTLINES
        and len(words[:start] + words[end:]) <= MOST_WORDS_BESIDE_A_ROLE
        for start, end in spans
    )


@lru_cache(maxsize=2_000)
def _is_a_double(
    name: str, username: str, title: str, admins: tuple[str, ...], usernames: tuple[str, ...]
) -> bool:
    names = (title, *admins)
    handles = [username, *regex.findall(r"@(\w+)", clean(name))]
    return (
        any(_copies_name(shown, title, is_unique=True) for shown in (name, username))
        or any(_borrows_name(shown, real) for shown in (name, username) for real in names)
        or any(_copies_name(name, real) for real in usernames)
        or any(_copies_username(shown, real) for shown in handles for real in usernames)
        or any(_is_only_a_role(shown, (*names, *usernames)) for shown in (name, username))
        or _claims_a_role(name)
    )


def double(context: Context) -> Finding | None:
    """The sender passes for an admin, the group or its staff."""
    group, sender = context.group, context.sender
    admins = groups.admins(context.core.db, group.chat)
    names = tuple(admin.name for admin in admins)
    usernames = tuple(filter(None, (group.username, *(admin.username for admin in admins))))
    is_double = _is_a_double(sender.name, sender.username, group.title, names, usernames)
    return Finding(sender.signature) if is_double else None


def program(context: Context) -> Finding | None:
    """By the ending that a device goes by, which a right-to-left mark hides from the reader."""
    for file in (post.original.get("document", {}) for post in context.posts):
        name = file.get("file_name", "")
        endings = (each.rstrip(". ") for each in (name, clean(name)))
        if any(map(_PROGRAM.search, endings)) or _PROGRAM_TYPE.match(file.get("mime_type", "")):
            return Finding(clean(name))
    return None


ROWS = (
    Detector(double, NEWCOMERS | {"applicant"}, Hit("double", Weight.STRONG, "name")),
    Detector(program, NEWCOMERS, Hit("program", Weight.STRONG)),
)
