"""What a picture's QR codes hold."""

import zxingcpp

from chatsieve.lookups.pictures.limits import LONGEST_LINK, MOST_LINKS
from chatsieve.lookups.pictures.worker.decoding import Pixels


def links(pixels: Pixels) -> tuple[str, ...]:
    codes = zxingcpp.read_barcodes(pixels, formats=zxingcpp.BarcodeFormat.QRCode)
    texts = [code.text.strip()[:LONGEST_LINK] for code in codes]
    return tuple(dict.fromkeys(filter(None, texts)))[:MOST_LINKS]
