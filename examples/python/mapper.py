#!/usr/bin/env python3
"""Word count's mapper for `dassie streaming`. It works on bytes, so any encoding passes."""

import sys

for line in sys.stdin.buffer:
    sys.stdout.buffer.write(b"".join(word + b"\t1\n" for word in line.split()))
