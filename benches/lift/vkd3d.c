/* Usage: vkd3d ROUNDS FILE...
 * Prints the least time, in nanoseconds, that vkd3d-shader takes to translate each file in memory.
 * Fails if it refuses one. */

#include <stdio.h>
#include <stdlib.h>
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

static long long translate(struct vkd3d_shader_code source) {
    struct vkd3d_shader_compile_info info = {
        .type = VKD3D_SHADER_STRUCTURE_TYPE_COMPILE_INFO,
        .source = source,
        .source_type = VKD3D_SHADER_SOURCE_DXBC_TPF,
        .target_type = VKD3D_SHADER_TARGET_SPIRV_BINARY,
        .log_level = VKD3D_SHADER_LOG_NONE,
    };
    struct vkd3d_shader_code spirv;
    long long start = now();
    if (vkd3d_shader_compile(&info, &spirv, NULL) < 0) exit(1);
    vkd3d_shader_free_shader_code(&spirv);
    return now() - start;
}

int main(int argc, char **argv) {
    int rounds = atoi(argv[1]), count = argc - 2;
    struct vkd3d_shader_code *sources = calloc(count, sizeof *sources);
    long long *least = calloc(count, sizeof *least);
    for (int i = 0; i < count; i++) sources[i] = read_file(argv[i + 2]);
    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < count; i++) {
            long long time = translate(sources[i]);
            if (round == 0 || time < least[i]) least[i] = time;
        }
    }
    for (int i = 0; i < count; i++) printf("%lld\n", least[i]);
    return 0;
}
