from sigverify_gui.engine.verification.verdict import Rate, Threshold
from sigverify_gui.text.wording import upper_ends

EVEN = Threshold(0, 0.0, Rate(0.09, 0.01, 0.3), Rate(0.09, 0.01, 0.2), True)
STRICT = Threshold(0, 2.5, Rate(0.001, 0.0, 0.026), Rate(0.6, 0.3, 0.9), True)
LENIENT = Threshold(0, -2.5, Rate(0.6, 0.3, 0.9), Rate(0.002, 0.0, 0.02), True)


def test_a_rate_that_could_be_many_times_as_high_is_not_given_alone():
    assert upper_ends([EVEN]) == []
    assert upper_ends([STRICT]) == ["The tests cannot rule out that about 3 in 100 imitations pass."]
    assert upper_ends([LENIENT]) == ["The tests cannot rule out that about 2 in 100 genuine signatures fail."]
