"""Draws payment channels from a router's List, with only the standard library.

    python3 examples/list-client.py PORT KEY [DRAWS]

With a Redis client, a draw is: client.lindex(key, secrets.randbelow(client.llen(key)))
"""

import secrets
import socket
import sys


def call(redis, *words):
    """Sends one command, and gives its answer: a number, a text or None."""
    parts = [str(word).encode() for word in words]
    redis.write(b"*%d\r\n" % len(parts) + b"".join(b"$%d\r\n%s\r\n" % (len(part), part) for part in parts))
    redis.flush()
    line = redis.readline().decode().strip()
    if line.startswith(":"):
        return int(line[1:])
    if not line.startswith("$"):
        sys.exit(f"Redis answered: {line or 'nothing'}")
    return None if line == "$-1" else redis.read(int(line[1:]) + 2)[:-2].decode()


def draw(redis, key):
    """A channel's id. None when no channel is live, or no router has written the List."""
    length = call(redis, "LLEN", key)
    if length == 0:
        return None
    return call(redis, "LINDEX", key, secrets.randbelow(length)) or None


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    port, key, draws = int(sys.argv[1]), sys.argv[2], int(sys.argv[3]) if len(sys.argv) > 3 else 1
    with socket.create_connection(("127.0.0.1", port), timeout=1) as connection:
        redis = connection.makefile("rwb")
        for _ in range(draws):
            print(draw(redis, key) or sys.exit(f"No channel is live in {key}."))
