/* A small fxc.exe over the DLL that DXPARITY_D3DCOMPILER names. ./fxc builds and runs it.
 *
 *   fxc -T PROFILE [-E ENTRY] [-D NAME=VALUE]... [-I FOLDER]... [FLAG]... -Fo OUTPUT SOURCE
 */
#define COBJMACROS
#include <d3dcompiler.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const wchar_t *name;
    UINT compile, strip;
} Flag;

static const Flag FLAGS[] = {
    {L"nologo", 0, 0},
    {L"Od", D3DCOMPILE_SKIP_OPTIMIZATION, 0},
    {L"O0", D3DCOMPILE_OPTIMIZATION_LEVEL0, 0},
    {L"O1", D3DCOMPILE_OPTIMIZATION_LEVEL1, 0},
    {L"O2", D3DCOMPILE_OPTIMIZATION_LEVEL2, 0},
    {L"O3", D3DCOMPILE_OPTIMIZATION_LEVEL3, 0},
    {L"Gec", D3DCOMPILE_ENABLE_BACKWARDS_COMPATIBILITY, 0},
    {L"Ges", D3DCOMPILE_ENABLE_STRICTNESS, 0},
    {L"Gis", D3DCOMPILE_IEEE_STRICTNESS, 0},
    {L"Gfa", D3DCOMPILE_AVOID_FLOW_CONTROL, 0},
    {L"Gfp", D3DCOMPILE_PREFER_FLOW_CONTROL, 0},
    {L"Gpp", D3DCOMPILE_PARTIAL_PRECISION, 0},
    {L"Op", D3DCOMPILE_NO_PRESHADER, 0},
    {L"Vd", D3DCOMPILE_SKIP_VALIDATION, 0},
    {L"WX", D3DCOMPILE_WARNINGS_ARE_ERRORS, 0},
    {L"Zi", D3DCOMPILE_DEBUG, 0},
    {L"Zpc", D3DCOMPILE_PACK_MATRIX_COLUMN_MAJOR, 0},
    {L"Zpr", D3DCOMPILE_PACK_MATRIX_ROW_MAJOR, 0},
    {L"Qstrip_reflect", 0, D3DCOMPILER_STRIP_REFLECTION_DATA},
    {L"Qstrip_debug", 0, D3DCOMPILER_STRIP_DEBUG_INFO},
};

/* Includes are looked for beside the source, then in each -I folder. The process is short-lived,
 * so nothing is freed. */
typedef struct {
    ID3DInclude base;
    const wchar_t **folders;
    int count;
} Includes;

static _Noreturn void stop(const char *problem, const wchar_t *subject) {
    fprintf(stderr, "fxc: %s %ls\n", problem, subject);
    exit(2);
}

static char *utf8(const wchar_t *text) {
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *bytes = malloc(size);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes, size, NULL, NULL);
    return bytes;
}

#define DLL(function) ((__typeof__(&function))(void *)dll_function(#function))

static FARPROC dll_function(const char *name) {
    const wchar_t *path = _wgetenv(L"DXPARITY_D3DCOMPILER");
    HMODULE dll = path ? LoadLibraryW(path) : NULL;
    FARPROC function = dll ? GetProcAddress(dll, name) : NULL;
    if (!function) stop("not a 64-bit d3dcompiler_47.dll:", path ? path : L"DXPARITY_D3DCOMPILER is not set");
    return function;
}

static HRESULT WINAPI open_include(ID3DInclude *base, D3D_INCLUDE_TYPE type, const char *name,
                                   const void *parent, const void **text, UINT *size) {
    const Includes *includes = (const Includes *)base;
    wchar_t wide[MAX_PATH], path[4 * MAX_PATH];
    if (!MultiByteToWideChar(CP_UTF8, 0, name, -1, wide, MAX_PATH)) return E_FAIL;
    for (int i = 0; i < includes->count; i++) {
        ID3DBlob *file;
        if (swprintf(path, ARRAYSIZE(path), L"%ls/%ls", includes->folders[i], wide) > 0 &&
            SUCCEEDED(DLL(D3DReadFileToBlob)(path, &file))) {
            *text = ID3D10Blob_GetBufferPointer(file);
            *size = ID3D10Blob_GetBufferSize(file);
            return S_OK;
        }
    }
    return E_FAIL;
}

static HRESULT WINAPI close_include(ID3DInclude *base, const void *text) { return S_OK; }

static D3D_SHADER_MACRO macro(const wchar_t *definition) {
    char *name = utf8(definition), *value = strchr(name, '=');
    if (value) *value++ = '\0';
    return (D3D_SHADER_MACRO){name, value ? value : "1"};
}

static const wchar_t *folder_of(const wchar_t *path) {
    wchar_t *folder = _wcsdup(path), *slash = wcsrchr(folder, L'/');
    if (!slash) return L".";
    *slash = L'\0';
    return folder;
}

static const Flag *flag_named(const wchar_t *argument) {
    for (size_t i = 0; i < ARRAYSIZE(FLAGS); i++)
        if (!wcscmp(argument + 1, FLAGS[i].name)) return &FLAGS[i];
    stop("unknown flag", argument);
}

int wmain(int count, wchar_t **arguments) {
    const wchar_t *profile = NULL, *entry = L"main", *output = NULL, *source = NULL;
    D3D_SHADER_MACRO *macros = calloc(count, sizeof *macros), *next_macro = macros;
    ID3DIncludeVtbl methods = {open_include, close_include};
    Includes includes = {{&methods}, calloc(count, sizeof(wchar_t *)), 1};
    UINT compile = 0, strip = 0;
    for (int i = 1; i < count; i++) {
        const wchar_t *argument = arguments[i];
        if (argument[0] != L'-') source = argument;
        else if (i + 1 < count && !wcscmp(argument, L"-T")) profile = arguments[++i];
        else if (i + 1 < count && !wcscmp(argument, L"-E")) entry = arguments[++i];
        else if (i + 1 < count && !wcscmp(argument, L"-Fo")) output = arguments[++i];
        else if (i + 1 < count && !wcscmp(argument, L"-D")) *next_macro++ = macro(arguments[++i]);
        else if (i + 1 < count && !wcscmp(argument, L"-I")) includes.folders[includes.count++] = arguments[++i];
        else {
            compile |= flag_named(argument)->compile;
            strip |= flag_named(argument)->strip;
        }
    }
    if (!profile || !output || !source) stop("usage:", L"fxc -T PROFILE [OPTION]... -Fo OUTPUT SOURCE");
    includes.folders[0] = folder_of(source);

    ID3DBlob *text, *code = NULL, *messages = NULL;
    if (FAILED(DLL(D3DReadFileToBlob)(source, &text))) stop("cannot read", source);
    HRESULT result = DLL(D3DCompile)(ID3D10Blob_GetBufferPointer(text), ID3D10Blob_GetBufferSize(text),
                                     utf8(source), macros, &includes.base, utf8(entry), utf8(profile),
                                     compile, 0, &code, &messages);
    if (messages) fputs(ID3D10Blob_GetBufferPointer(messages), stderr);
    if (FAILED(result)) return 1;
    if (strip && FAILED(DLL(D3DStripShader)(ID3D10Blob_GetBufferPointer(code),
                                            ID3D10Blob_GetBufferSize(code), strip, &code)))
        stop("cannot strip", source);
    if (FAILED(DLL(D3DWriteBlobToFile)(code, output, TRUE))) stop("cannot write", output);
    return 0;
}
