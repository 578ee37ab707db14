/* Usage: vkd3d ROUNDS FILE...
 * Prints the least time, in nanoseconds, that vkd3d-shader takes to translate each file in memory.
 *
 * Usage: vkd3d -o FOLDER FILE...
 * Reads and translates each file, and writes its module into a new folder.
 *
 * Both fail if it refuses one. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <vkd3d_shader.h>

static struct vkd3d_shader_code read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END)) exit(2);
    size_t size = ftell(file);
    void *bytes = malloc(size);
    rewind(file);
    if (fread(bytes, 1, size, file) != size) exit(2);
    fclose(file);
    return (struct vkd3d_shader_code){bytes, size};
}

static long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static struct vkd3d_shader_code translate(struct vkd3d_shader_code source) {
    struct vkd3d_shader_compile_info info = {
        .type = VKD3D_SHADER_STRUCTURE_TYPE_COMPILE_INFO,
        .source = source,
        .source_type = VKD3D_SHADER_SOURCE_DXBC_TPF,
        .target_type = VKD3D_SHADER_TARGET_SPIRV_BINARY,
        .log_level = VKD3D_SHADER_LOG_NONE,
    };
    struct vkd3d_shader_code spirv;
    if (vkd3d_shader_compile(&info, &spirv, NULL) < 0) exit(1);
    return spirv;
}

static int write_modules(const char *folder, char **paths) {
    if (mkdir(folder, 0777)) return 2;
    for (int i = 0; paths[i]; i++) {
        struct vkd3d_shader_code source = read_file(paths[i]), spirv = translate(source);
        char name[4096];
        snprintf(name, sizeof name, "%s/%d.spv", folder, i);
        FILE *file = fopen(name, "wb");
        if (!file || fwrite(spirv.code, 1, spirv.size, file) != spirv.size || fclose(file)) return 2;
        vkd3d_shader_free_shader_code(&spirv);
        free((void *)source.code);
    }
    return 0;
}

int main(int argc, char **argv) {
    if (!strcmp(argv[1], "-o")) return write_modules(argv[2], argv + 3);
    int rounds = atoi(argv[1]), count = argc - 2;
    struct vkd3d_shader_code *sources = calloc(count, sizeof *sources);
    long long *least = calloc(count, sizeof *least);
    for (int i = 0; i < count; i++) sources[i] = read_file(argv[i + 2]);
    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < count; i++) {
            long long start = now();
            struct vkd3d_shader_code spirv = translate(sources[i]);
            vkd3d_shader_free_shader_code(&spirv);
            long long time = now() - start;
            if (round == 0 || time < least[i]) least[i] = time;
        }
    }
    for (int i = 0; i < count; i++) printf("%lld\n", least[i]);
    return 0;
}
