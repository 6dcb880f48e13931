from sigverify_gui.base.lru_cache import LruCache


def test_what_was_used_longest_ago_goes_first():
    shelf = LruCache(len, 6, 1)
    for key in "abc":
        shelf.put(key, key * 2)
    shelf.get("a")
    shelf.put("c", "cc")
    shelf.put("d", "dd")
    assert [shelf.get(key) for key in "abcd"] == ["aa", None, "cc", "dd"]


def test_the_last_few_stay_however_large():
    shelf = LruCache(len, 1, 2)
    for key in "abc":
        shelf.put(key, key * 9)
    assert [bool(shelf.get(key)) for key in "abc"] == [False, True, True]
