"""A cache of bounded size, for what can be made again."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class LruCache(Generic[Key, Value]):
    """A thread-safe cache that evicts the least recently used values once their sizes sum to over `most_bytes`.

    The `fewest` most recent values are always kept.
    """

    def __init__(self, size_of: Callable[[Value], int], most_bytes: int, fewest: int) -> None:
        self._size_of = size_of
        self._most_bytes = most_bytes
        self._fewest = fewest
        self._held: OrderedDict[Key, Value] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def get(self, key: Key) -> Value | None:
        with self._lock:
            if key in self._held:
                self._held.move_to_end(key)
            return self._held.get(key)

    def put(self, key: Key, value: Value) -> Value:
        with self._lock:
            if key in self._held:
                self._bytes -= self._size_of(self._held.pop(key))
            self._held[key] = value
            self._bytes += self._size_of(value)
            while self._bytes > self._most_bytes and len(self._held) > self._fewest:
                self._bytes -= self._size_of(self._held.popitem(last=False)[1])
        return value
