; The Windows installer, for NSIS 3. packaging/installer.py compiles it, and defines the names of its files.
Unicode true
; Debian's NSIS can make a 64-bit installer, which is the only kind that a 64-bit Wine starts.
!if /FileExists "${NSISDIR}/Stubs/zlib-amd64-unicode"
    Target amd64-unicode
!endif
ManifestDPIAware true
RequestExecutionLevel user ; for this user alone, with no administrator
SetCompressor zlib

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh

!define WINDOW "$INSTDIR\sigverify-window.exe"
!define CLASSES "Software\Classes"
!define LISTED "Software\Microsoft\Windows\CurrentVersion\Uninstall\Sigverify"

Name "Sigverify"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\Sigverify"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!insertmacro MUI_PAGE_LICENSE "${LICENCE}"
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A running program cannot be opened for writing. Its libraries must not be taken from under an open case.
!macro RefuseIfRunning PROGRAM
    ${If} ${FileExists} "${PROGRAM}"
        ClearErrors
        FileOpen $0 "${PROGRAM}" a
        ${If} ${Errors}
            MessageBox MB_ICONSTOP "Close Sigverify, and then try again." /SD IDOK
            Abort
        ${EndIf}
        FileClose $0
    ${EndIf}
!macroend

; Only what the installer put there: the folder may also hold the user's own files.
!macro RemoveProgram
    !insertmacro RefuseIfRunning "${WINDOW}"
    !insertmacro RefuseIfRunning "$INSTDIR\sigverify.exe"
    ${If} ${FileExists} "$INSTDIR\sigverify.exe"
        RMDir /r "$INSTDIR\_internal"
        RMDir /r "$INSTDIR\licences"
        Delete "$INSTDIR\ucrtbase.dll" ; only in a build for Wine
        Delete "${WINDOW}"
        Delete "$INSTDIR\sigverify.exe"
    ${EndIf}
!macroend

Function .onInit
    ${IfNot} ${AtLeastWin10}
    ${OrIfNot} ${RunningX64}
        MessageBox MB_ICONSTOP "Sigverify needs 64-bit Windows 10 or later." /SD IDOK
        Abort
    ${EndIf}
FunctionEnd

Section
    !insertmacro RemoveProgram ; an earlier version's libraries must not be mixed with these
    SetOutPath "$INSTDIR"
    File /r "${FILES}"
    WriteUninstaller "$INSTDIR\uninstall.exe"

    SetOutPath "$DOCUMENTS" ; where the shortcut starts
    CreateShortcut "$SMPROGRAMS\Sigverify.lnk" "${WINDOW}"

    WriteRegStr HKCU "${CLASSES}\.sigcase" "" "Sigverify.Case"
    WriteRegStr HKCU "${CLASSES}\Sigverify.Case" "" "Sigverify case"
    WriteRegStr HKCU "${CLASSES}\Sigverify.Case\DefaultIcon" "" "${WINDOW},0"
    WriteRegStr HKCU "${CLASSES}\Sigverify.Case\shell\open\command" "" '"${WINDOW}" "%1"'
    ${RefreshShellIcons}

    WriteRegStr HKCU "${LISTED}" DisplayName "Sigverify"
    WriteRegStr HKCU "${LISTED}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${LISTED}" DisplayIcon "${WINDOW}"
    WriteRegStr HKCU "${LISTED}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${LISTED}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${LISTED}" NoModify 1
    WriteRegDWORD HKCU "${LISTED}" NoRepair 1
SectionEnd

Section Uninstall
    !insertmacro RemoveProgram
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\Sigverify.lnk"
    ; Compiled kernels only. The folder above them holds preferences and unnamed cases, and stays.
    RMDir /r "$LOCALAPPDATA\Sigverify\Cache"

    ReadRegStr $0 HKCU "${CLASSES}\.sigcase" ""
    ${If} $0 == "Sigverify.Case"
        DeleteRegKey HKCU "${CLASSES}\.sigcase"
    ${EndIf}
    DeleteRegKey HKCU "${CLASSES}\Sigverify.Case"
    DeleteRegKey HKCU "${LISTED}"
SectionEnd
