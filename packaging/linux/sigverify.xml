<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-sigverify-case">
    <comment>Sigverify case</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="sigverify"/>
    <glob pattern="*.sigcase"/>
  </mime-type>
</mime-info>
