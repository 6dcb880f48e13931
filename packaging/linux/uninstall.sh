#!/bin/sh
# Remove what install.sh put in place. Cases, named or not, and preferences are left.
set -eu

program=$HOME/.local/opt/sigverify
data=${XDG_DATA_HOME:-$HOME/.local/share}
command=$HOME/.local/bin/sigverify

if [ "$(readlink "$command")" = "$program/sigverify" ]; then
    rm "$command"
fi
rm -f "$data/applications/sigverify.desktop" "$data/mime/packages/sigverify.xml" \
    "$data/icons/hicolor/scalable/apps/sigverify.svg"
update-mime-database "$data/mime" 2>/dev/null || true
update-desktop-database "$data/applications" 2>/dev/null || true
rm -rf "${XDG_CACHE_HOME:-$HOME/.cache}/Sigverify"

# Part by part, since somebody may have saved a case beside the program.
for part in sigverify _internal desktop licences install.sh uninstall.sh; do
    rm -rf "${program:?}/$part"
done
rmdir "$program" 2>/dev/null || true
echo "Sigverify is removed. Your cases are untouched; preferences and any unnamed case stay in $data/Sigverify."
