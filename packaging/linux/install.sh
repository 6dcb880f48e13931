#!/bin/sh
# Install Sigverify for this user alone, in place of any earlier version. It needs no administrator and no network.
set -eu

source=$(cd "$(dirname "$0")" && pwd -P)
program=$HOME/.local/opt/sigverify
data=${XDG_DATA_HOME:-$HOME/.local/share}
command=$HOME/.local/bin/sigverify

# The copy is made first, so that a full disk leaves the earlier version whole.
mkdir -p "$HOME/.local/opt"
staged=$(mktemp -d "$program.XXXXXX")
trap 'chmod -R u+w "$staged"; rm -rf "$staged"' EXIT
trap 'exit 130' INT TERM HUP
for part in sigverify _internal desktop licences install.sh uninstall.sh; do
    cp -RP "$source/$part" "$staged"
done
chmod -R u+w "$staged"
sh "$staged/uninstall.sh" >/dev/null
mkdir -p "$program" "$HOME/.local/bin" "$data/applications" "$data/mime/packages" "$data/icons/hicolor/scalable/apps"
mv "$staged"/* "$program"

cp "$program/desktop/icon.svg" "$data/icons/hicolor/scalable/apps/sigverify.svg"
cp "$program/desktop/sigverify.xml" "$data/mime/packages"
# A desktop entry unescapes its command twice. Some desktops cannot read quotes, so a plain path gets none.
case $program in
    *[!A-Za-z0-9/._-]*) quoted=\"$(printf %s "$program" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')/sigverify\" ;;
    *) quoted=$program/sigverify ;;
esac
{
    cat "$program/desktop/sigverify.desktop"
    printf 'Exec=%s %%f\n' "$quoted"
} >"$data/applications/sigverify.desktop"
update-mime-database "$data/mime" 2>/dev/null || echo "Cases will not open by double-click: shared-mime-info is missing."
update-desktop-database "$data/applications" 2>/dev/null || true

if [ -e "$command" ] || [ -L "$command" ]; then
    echo "$command is another program's, and is left as it is."
else
    ln -s "$program/sigverify" "$command"
fi
echo "Sigverify is installed, and is in your menu of applications."
echo "To check it:  $program/sigverify selftest"
echo "To remove it: $program/uninstall.sh"
