"""What one picture may cost."""

MOST_BYTES = 10 * 2**20
# A 4K screen. Decoding a WebP takes over 20 bytes a pixel, but a JPEG is shrunk as it is decoded.
MOST_PIXELS = 8_500_000
MOST_JPEG_PIXELS = 25_000_000
MOST_LINES = 40
MOST_LINKS = 5
LONGEST_LINK = 500
MOST_MEMORY = 2**30

# After this much CPU time no further line is begun, and the answer is what has been read.
ENOUGH_CPU_SECONDS = 3.0
MOST_CPU_SECONDS = 15.0
# Generous, since it covers the worker's start, and the worker yields to everything else.
MOST_SECONDS = 60.0
IDLE_SECONDS = 300.0
