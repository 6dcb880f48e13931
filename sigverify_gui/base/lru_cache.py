"""A cache of bounded size, for what can be made again."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class LruCache(Generic[Key, Value]):
    """Lets go of what was used longest ago, but never of the last few. Any thread may use it."""

    def __init__(self, size_of: Callable[[Value], int], most_bytes: int, fewest: int) -> None:
        self._size_of, self._most_bytes, self._fewest = size_of, most_bytes, fewest
        self._held: OrderedDict[Key, Value] = OrderedDict()
        self._bytes, self._lock = 0, threading.Lock()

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
