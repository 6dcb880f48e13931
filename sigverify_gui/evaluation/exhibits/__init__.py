"""The exhibit simulator: a corpus signature as an examiner might really be sent it.

A signature is laid on a `sheet`. Then come the clutter (`forms`, `stamps`, `patterns`, `other_hands`), the scan, and
the `damage`. `conditions` names each of these, and `stock` holds the fonts and the real print that they draw on.
`trials` judges a corpus under the conditions, and `rates` measures how that went.
"""
