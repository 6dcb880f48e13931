/* Qt asks Windows for the screen's colour profile, and Wine 8 aborts. These answer that there is none. */
#define FAILS(name) __declspec(dllexport) void *name(void) { return 0; }

FAILS(OpenColorProfileW)
FAILS(WcsCreateIccProfile)
FAILS(GetColorProfileFromHandle)
FAILS(CloseColorProfile)
