from sigverify_gui.base import resources
from sigverify_gui.base.resources import resource


def test_resources_lie_beside_a_checkout_and_inside_an_installed_package(tmp_path, monkeypatch):
    monkeypatch.setattr(resources, "_PACKAGE", tmp_path / "package")
    assert resource("icon") == tmp_path / "resources" / "icon"
    (tmp_path / "package" / "resources").mkdir(parents=True)
    assert resource("icon") == tmp_path / "package" / "resources" / "icon"
