<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-reckon-capture">
    <comment>Reckon capture</comment>
    <icon name="reckon"/>
    <glob pattern="*.rkn"/>
    <magic>
      <match type="string" offset="0" value="\x89RKN\r\n\x1a\n"/>
    </magic>
  </mime-type>
</mime-info>
