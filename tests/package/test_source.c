/* Builds from source in other settings. Each builds as little as it can, without optimising. */
#include "package/outside.h"

#define CONFIGURE "cmake -B build -DCMAKE_BUILD_TYPE=None "
#define BUILD "cmake --build build --parallel 2 "

static const char consumer[] =
    "cmake_minimum_required(VERSION 3.22)\n"
    "project(consumer C)\n"
    "include(FetchContent)\n"
    "FetchContent_Declare(gridtune GIT_REPOSITORY file://${CMAKE_SOURCE_DIR}/origin GIT_TAG main)\n"
    "FetchContent_MakeAvailable(gridtune)\n"
    "add_executable(search ${gridtune_SOURCE_DIR}/examples/library/search.c)\n"
    "target_link_libraries(search PRIVATE gridtune::gridtune)\n";

/* The working tree, which need not be a repository, becomes one. */
static void publish_source(void) {
    output_of("mkdir origin && (cd '%s' && cp -r CMakeLists.txt LICENSE examples framework include "
              "plugins \"$OLDPWD/origin\")",
              SOURCE_DIR);
    output_of("cd origin && export GIT_CONFIG_GLOBAL=/dev/null && git init -b main && git add . && "
              "git -c user.name=test -c user.email= commit -m source");
}

/* With clang, where there is one, since the main build is most often gcc's. */
TEST(a_project_that_fetches_gridtune_runs_the_heart_search) {
    leave_build_tree();
    publish_source();
    write_file("CMakeLists.txt", consumer);
    output_of("CC=$(command -v clang || echo cc) " CONFIGURE "-S . && " BUILD
              "--target search gridtune_cli");
    assert_contains(output_of("build/search heart.csv"), "best parameters: cost=");
    assert_heart_search("build/_deps/gridtune-build/bin/gridtune");
}

TEST(a_missing_library_drops_only_its_own_plugin) {
    const char *said = output_of(
        CONFIGURE "-S '%s' -DGRIDTUNE_BUILD_TESTS=OFF -DCMAKE_IGNORE_PATH=/usr/include/libsvm 2>&1",
        SOURCE_DIR);
    assert_contains(said, "libsvm-dev");
    const char *targets = output_of(BUILD "--target help");
    ck_assert_ptr_null(strstr(targets, "plugin_svm"));
    assert_contains(targets, "plugin_ksvm");
    assert_contains(targets, "plugin_linear");
}

#ifdef OTHER_LIBSVM
TEST(another_release_of_libsvm_gives_the_same_answer) {
    leave_build_tree();
    output_of(CONFIGURE "-S '%s' -DGRIDTUNE_BUILD_TESTS=OFF -DCMAKE_PREFIX_PATH='%s' && " BUILD
                        "--target plugin_svm",
              SOURCE_DIR, OTHER_LIBSVM);
    assert_contains(output_of("ldd build/" LIB_DIR "/gridtune/plugins/svm.so"), OTHER_LIBSVM);
    assert_heart_search("GRIDTUNE_PLUGIN_PATH=build/" LIB_DIR "/gridtune/plugins '" CLI_PATH "'");
}
#endif
