/* A vulkan-1.dll that crashes at its first call, in the way that the variable CRASH names. */
#include <stdlib.h>
#include <string.h>
#include <windows.h>

static DWORD WINAPI write_to(void *address) { return *(volatile int *)address = 1; }

__declspec(dllexport) void *WINAPI vkGetInstanceProcAddr(void *instance, const char *name) {
    const char *way = getenv("CRASH");
    if (!strcmp(way, "fault")) write_to(NULL);
    if (!strcmp(way, "thread")) WaitForSingleObject(CreateThread(NULL, 0, write_to, NULL, 0, NULL), INFINITE);
    if (!strcmp(way, "abort")) GetProcAddress(LoadLibraryA("ucrtbase.dll"), "abort")();
    return NULL;
}
