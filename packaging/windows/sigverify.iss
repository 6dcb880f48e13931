; The Windows installer, for Inno Setup 6.3 or later. packaging/build.py compiles it, and gives it the version.
#define Root "..\.."
#define Window "{app}\sigverify-window.exe"

[Setup]
AppId=org.sigverify.Sigverify
AppName=Sigverify
AppVersion={#Version}
VersionInfoVersion={#Version}
; For this user alone, with no administrator. /ALLUSERS installs it for the whole computer.
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=commandline
DefaultDirName={autopf}\Sigverify
DisableProgramGroupPage=yes
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
MinVersion=10.0.17763
ChangesAssociations=yes
LicenseFile={#Root}\LICENSE
SetupIconFile={#Root}\build\icon.ico
UninstallDisplayIcon={#Window}
SolidCompression=yes
WizardStyle=modern

[Tasks]
Name: desktopicon; Description: "{cm:CreateDesktopIcon}"; Flags: unchecked

[InstallDelete]
; An earlier version's libraries must not be mixed with these.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Root}\dist\Sigverify\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Sigverify"; Filename: "{#Window}"; WorkingDir: "{autodocs}"
Name: "{autodesktop}\Sigverify"; Filename: "{#Window}"; WorkingDir: "{autodocs}"; Tasks: desktopicon

[Registry]
Root: HKA; Subkey: "Software\Classes\.sigcase"; ValueType: string; ValueData: "Sigverify.Case"; Flags: uninsdeletevalue uninsdeletekeyifempty
Root: HKA; Subkey: "Software\Classes\Sigverify.Case"; ValueType: string; ValueData: "Sigverify case"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Sigverify.Case\DefaultIcon"; ValueType: string; ValueData: "{#Window},0"
Root: HKA; Subkey: "Software\Classes\Sigverify.Case\shell\open\command"; ValueType: string; ValueData: """{#Window}"" ""%1"""

[Run]
Filename: "{#Window}"; Description: "{cm:LaunchProgram,Sigverify}"; Flags: nowait postinstall skipifsilent

[UninstallDelete]
; Compiled kernels only. The folder above them holds preferences and unnamed cases, and stays.
Type: filesandordirs; Name: "{localappdata}\Sigverify\Cache"
