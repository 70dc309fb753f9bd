"""Pictures drawn from a text. This imports without the `pictures` extra; drawing needs it."""

import io
import random
import re
from functools import cache

import pytest

from chatsieve.features.pictures.installation import is_installed, scripts

if is_installed():
    import numpy as np
    import zxingcpp
    from PIL import Image, ImageDraw, ImageFilter, ImageFont

PLAIN = ["DejaVuSans.ttf", "DejaVuSerif.ttf"]
BOLD = ["DejaVuSans-Bold.ttf", "DejaVuSerif-Bold.ttf"]
CHINESE_PLAIN, CHINESE_BOLD = "NotoSansCJK-Regular.ttc", "NotoSansCJK-Bold.ttc"
HAN = re.compile("[一-鿿]")
NAMES = ["Anna Petrova", "Mike", "John Carter", "Olga K.", "Daniel", "Maria Lopez"]
RUSSIAN_NAMES = ["Анна Петрова", "Михаил", "Сергей Иванов", "Ольга К.", "Denis", "Мария"]
CHINESE_NAMES = ["王小明", "李娜", "张伟", "Kevin"]
BRIGHT = ["#ffe600", "#ffffff", "#ff2d2d", "#38ff5a", "#22e4ff"]


@cache
def has_font(name):
    try:
        return is_installed() and bool(ImageFont.truetype(name))
    except OSError:
        return False


needs_pictures = pytest.mark.skipif(
    not has_font(PLAIN[0]),
    reason="no fonts-dejavu-core" if is_installed() else "the `pictures` extra is not installed",
)
needs_cyrillic = pytest.mark.skipif(
    not scripts()["Cyrillic"], reason="needs the `pictures` extra and tesseract-ocr-rus"
)
needs_chinese = pytest.mark.skipif(
    not has_font(CHINESE_PLAIN), reason="needs the `pictures` extra and fonts-noto-cjk"
)


def draw(text, style="card", seed=0, *, format="JPEG", longest=1280, **details):
    """The bytes of a picture in one of `STYLES`. The same arguments give the same picture."""
    image = STYLES[style](text, random.Random(seed), **details)
    image.thumbnail((longest, longest), Image.Resampling.LANCZOS)
    return encode(image, format)


def qr(link, text="", *, format="JPEG", longest=1280):
    """The bytes of a picture of a QR code, under a card of the text."""
    top = card(text, random.Random(0))
    code = zxingcpp.create_barcode(link, zxingcpp.BarcodeFormat.QRCode)
    code = Image.fromarray(np.asarray(zxingcpp.write_barcode_to_image(code, scale=10)))
    image = Image.new("RGB", (max(top.width, code.width), top.height + code.height), "white")
    image.paste(top)
    image.paste(code, ((image.width - code.width) // 2, top.height))
    image.thumbnail((longest, longest), Image.Resampling.LANCZOS)
    return encode(image, format)


def encode(image, format="JPEG", **options):
    file = io.BytesIO()
    image.save(file, format, **{"quality": 80} | options)
    return file.getvalue()


def card(text, rng):
    font = _font(text, rng.choice(PLAIN), rng.randint(30, 42))
    paper, ink = rng.choice([("#17212b", "#f5f5f5"), ("white", "black"), ("#fdf3d8", "#333333")])
    lines = _wrap(text, font, 800)
    image = Image.new("RGB", (900, max(300, _height(lines, font) + 120)), paper)
    _write(image, (50, 60), lines, font, fill=ink)
    return image


def chat(text, rng):
    """A phone's screen: a status bar, a header, a date, and bubbles with names and clocks."""
    is_russian = re.search("[а-я]", text)
    names = CHINESE_NAMES if HAN.search(text) else RUSSIAN_NAMES if is_russian else NAMES
    paper, bubble, ink, grey = rng.choice(
        [("#cfdcb8", "white", "black", "#8a949c"), ("#0e1621", "#1f2c3a", "#f5f5f5", "#7d8e9e")]
    )
    font, bold, small = (_font(text, *f) for f in [(PLAIN[0], 28), (BOLD[0], 26), (PLAIN[0], 21)])
    lines = _wrap(text, font, 520)
    cut = rng.randint(1, len(lines))
    image = Image.new("RGB", (720, max(1280, _height(lines, font) + 600)), paper)
    pen = ImageDraw.Draw(image)

    def clock():
        return f"{rng.randint(0, 23):02}:{rng.randint(0, 59):02}"

    pen.rectangle((0, 0, 720, 150), bubble)
    pen.text((24, 10), clock(), ink, small)
    pen.text((570, 10), f"LTE  {rng.randint(5, 99)}%", ink, small)
    pen.text((120, 62), rng.choice(names), ink, bold)
    members = f"{rng.randint(5, 900)} {'участников' if is_russian else 'members'}"
    seen = "был(а) недавно" if is_russian else "last seen recently"
    pen.text((120, 102), rng.choice([members, seen]), grey, small)
    day = rng.randint(1, 28)
    pen.text((360, 190), f"{day} марта" if is_russian else f"March {day}", grey, small, "mm")
    top = 230
    for part in filter(None, [lines[:cut], lines[cut:]]):
        bottom = top + _height(part, font) + 90
        colour = rng.choice(["#d95757", "#3f9fd8", "#4fad2d", "#a671e0", "#e08a2e"])
        pen.ellipse((14, bottom - 60, 74, bottom), colour)
        pen.rounded_rectangle((86, top, 650, bottom), 18, bubble)
        pen.text((106, top + 12), rng.choice(names), colour, bold)
        _write(image, (106, top + 52), part, font, fill=ink)
        views = rng.choice(["", "", f"{rng.randint(1, 9)}.{rng.randint(1, 9)}K  "])
        pen.text((634, bottom - 10), views + clock(), grey, small, "rd")
        top = bottom + 20
    pen.rectangle((0, image.height - 80, 720, image.height), bubble)
    pen.text((90, image.height - 58), "Сообщение" if is_russian else "Message", grey, font)
    return image


def poster(text, rng):
    """Bold, tilted letters of several colours on a gradient with discs."""
    ends = [Image.new("RGB", (1080, 1080), _colour(rng, 0, 130)) for _ in range(2)]
    image = Image.composite(*ends, Image.linear_gradient("L").resize((1080, 1080)))
    _scatter(image, rng, 8, 150)
    return _lettered(image, text, rng, rng.sample(BRIGHT, 2), rng.uniform(-7, 7), outline=0)


def photo(text, rng, ground=None):
    """Coloured letters, half the time outlined, on a part of `ground` or on a likeness of one."""
    if ground is None:
        ground = Image.new("RGB", (640, 480), _colour(rng, 0, 150))
        _scatter(ground, rng, 200, 170)
        ground = ground.filter(ImageFilter.GaussianBlur(3))
    width = min(ground.width, ground.height * 4 / 3) * rng.uniform(0.7, 1)
    left = rng.uniform(0, ground.width - width)
    top = rng.uniform(0, ground.height - width * 3 / 4)
    image = ground.resize((1280, 960), box=(left, top, left + width, top + width * 3 / 4))
    colours, outline = [rng.choice(BRIGHT)], rng.choice([0, 2])
    return _lettered(image, text, rng, colours, rng.uniform(-3, 3), outline)


def sticker(text, rng, colour="white"):
    """Letters on nothing. It needs a format with transparency."""
    font = _font(text, BOLD[0], 40)
    lines = _wrap(text, font, 470)
    image = Image.new("RGBA", (512, max(512, _height(lines, font) + 80)))
    _write(image, (20, 40), lines, font, fill=colour)
    return image


STYLES = {"card": card, "chat": chat, "poster": poster, "photo": photo, "sticker": sticker}


def _lettered(image, text, rng, colours, tilt, outline):
    name = rng.choice(BOLD)
    for size in range(rng.randint(52, 76), 10, -4):
        font = _font(text, name, size)
        lines = _wrap(text, font, image.width - 180)
        if _height(lines, font) < image.height - 220:
            break
    layer = Image.new("RGBA", image.size)
    top = (image.height - _height(lines, font)) // 2
    for index, line in enumerate(lines):
        place = ((image.width - font.getlength(line)) // 2, top + _height(lines[:index], font))
        ink = colours[index % len(colours)]
        _write(layer, place, [line], font, fill=ink, stroke_width=outline, stroke_fill="black")
    layer = layer.rotate(tilt, Image.Resampling.BICUBIC)
    image.paste(layer, mask=layer)
    return image


def _scatter(image, rng, count, brightest):
    for _ in range(count):
        centre = (rng.randrange(image.width), rng.randrange(image.height))
        radius = rng.randint(5, image.width // 8)
        ImageDraw.Draw(image).circle(centre, radius, _colour(rng, 0, brightest))


def _colour(rng, low, high):
    return tuple(rng.randint(low, high) for _ in range(3))


def _font(text, name, size):
    if HAN.search(text):
        name = CHINESE_BOLD if name in BOLD else CHINESE_PLAIN
    return ImageFont.truetype(name, size)


def _height(lines, font):
    return len(lines) * round(font.size * 1.35)


def _write(image, place, lines, font, **look):
    for index, line in enumerate(lines):
        top = place[1] + _height(lines[:index], font)
        ImageDraw.Draw(image).text((place[0], top), line, font=font, **look)


def _wrap(text, font, width):
    lines = []
    for paragraph in text.split("\n"):
        lines.append("")
        for word in re.findall(r"\s*(?:[一-鿿]|[^\s一-鿿]+)", paragraph):
            for piece in [word] if font.getlength(word) <= width else word:
                if font.getlength(lines[-1] + piece) > width:
                    lines.append("")
                lines[-1] = (lines[-1] + piece).lstrip()
    return lines
