/* The command line at a pseudo-terminal. */
#include "framework/report/samples.h"

#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#define SLOW_SEARCH "search dial line.csv 'y ~ x' --cv 2 --workers 1 pause=10 "

/* Runs gridtune, and presses Ctrl-C once the screen shows `cue`, unless that is NULL. `out` is all
 * that reached the screen. */
static outcome at_terminal(const char *arguments, const char *cue) {
    const char *line = format("exec gridtune %s", arguments);
    int terminal = -1;
    line_file();
    g_setenv("TERM", "xterm-256color", TRUE);
    pid_t child = forkpty(&terminal, NULL, NULL, &(struct winsize){.ws_row = 24, .ws_col = 60});
    ck_assert_int_ge(child, 0);
    if (child == 0) {
        execl("/bin/sh", "sh", "-c", line, NULL);
        _exit(127);
    }
    GString *screen = g_string_new(NULL);
    char piece[4096];
    for (ssize_t size = 0; (size = read(terminal, piece, sizeof piece)) > 0;) {
        g_string_append_len(screen, piece, size);
        if (cue && strstr(screen->str, cue)) {
            ck_assert_int_eq(write(terminal, "\003", 1), 1);
            cue = NULL;
        }
    }
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    close(terminal);
    return (outcome){.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                     .out = keep(g_string_free(screen, FALSE), g_free)};
}

TEST(a_terminal_gets_colour_and_its_width_unless_told_otherwise) {
    const char *arguments = "search dial line.csv 'y ~ x' slope=1,2 shift=0:15";
    g_unsetenv("NO_COLOR");
    assert_contains(at_terminal(arguments, NULL).out, "48;5;");
    g_setenv("NO_COLOR", "1", TRUE);
    const char *plain = at_terminal(format("%s --quiet", arguments), NULL).out;
    assert_lacks(plain, "\033");
    assert_contains(plain, "slope (across)");
}

TEST(a_bar_shows_progress_and_is_wiped) {
    const char *screen = at_terminal(SLOW_SEARCH "slope=1:20 > result.txt", NULL).out;
    assert_contains(screen, "/40");
    assert_contains(screen, "s left");
    assert_contains(screen, "best rmse");
    assert_contains(screen, "\r\033[K");
    assert_lacks(read_file("result.txt"), "\033");
}

TEST(ctrl_c_prints_the_best_so_far) {
    outcome run = at_terminal(SLOW_SEARCH "slope=1:5000 > result.txt", "best rmse");
    ck_assert_int_eq(run.status, 130);
    assert_contains(read_file("result.txt"), "(interrupted)");
    assert_contains(read_file("result.txt"), "Best so far: dial");
}

TEST(ctrl_c_still_gives_whole_json) {
    outcome run = at_terminal(SLOW_SEARCH "slope=1:5000 --json > result.json", "best rmse");
    ck_assert_int_eq(run.status, 130);
    g_autoptr(json_t) json = json_loads(read_file("result.json"), 0, NULL);
    ck_assert(json_is_true(at(json, "interrupted")));
    ck_assert_uint_eq(json_array_size(at(json, "candidates")), 5000);
    ck_assert(json_is_number(at(json, "best.score")));
}
