from sigverify_gui.base.lru_cache import LruCache


def test_what_was_used_longest_ago_goes_first():
    cache = LruCache(len, 6, 1)
    for key in "abc":
        cache.put(key, key * 2)
    cache.get("a")
    cache.put("c", "cc")
    cache.put("d", "dd")
    assert [cache.get(key) for key in "abcd"] == ["aa", None, "cc", "dd"]


def test_the_last_few_stay_however_large():
    cache = LruCache(len, 1, 2)
    for key in "abc":
        cache.put(key, key * 9)
    assert [bool(cache.get(key)) for key in "abc"] == [False, True, True]
