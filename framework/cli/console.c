#include "console.h"

#include <errno.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    USUAL_WIDTH = 80
};

static int write_failure; /* errno */

bool cli_is_terminal(int descriptor) {
    return isatty(descriptor) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

size_t cli_terminal_width(int descriptor) {
    struct winsize size;
    if (!cli_is_terminal(descriptor) || ioctl(descriptor, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col ? size.ws_col : USUAL_WIDTH;
}

bool cli_wants_color(int descriptor) {
    const char *refusal = g_getenv("NO_COLOR");
    return cli_is_terminal(descriptor) && !(refusal && *refusal);
}

bool cli_write(const char *text, size_t size, G_GNUC_UNUSED void *unused) {
    if (!write_failure && size && (fwrite(text, 1, size, stdout) != size || fflush(stdout) != 0))
        write_failure = errno;
    return !write_failure;
}

static bool write_error(const char *text, size_t size, G_GNUC_UNUSED void *unused) {
    return fwrite(text, 1, size, stderr) == size;
}

static void print_message(const char *label, const char *color, const char *message) {
    if (cli_wants_color(STDERR_FILENO))
        fprintf(stderr, "\033[1;%sm%s:\033[0m ", color, label);
    else
        fprintf(stderr, "%s: ", label);
    gridtune_write_message(message, write_error, NULL);
    fputc('\n', stderr);
}

static void print_error(const char *message) {
    print_message("gridtune", "31", message);
}

int cli_finish_output(int status) {
    if (!write_failure && (fflush(stdout) != 0 || ferror(stdout)))
        write_failure = errno ? errno : EIO;
    if (!write_failure)
        return status;
    g_autofree char *message =
        g_strconcat("cannot write to standard output: ", g_strerror(write_failure), NULL);
    print_error(message);
    return status == CLI_DONE ? CLI_FAILED : status;
}

void cli_warn(const gridtune_warning *warning, G_GNUC_UNUSED void *unused) {
    if (g_str_equal(warning->code, "total")) /* it says what an explanation's totals are */
        print_message("note", "36", warning->message);
    else
        print_message("warning", "33", warning->message);
}

int cli_refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    print_error(message);
    return CLI_BAD_USAGE;
}

int cli_conclude(gridtune_status status, gridtune_error **error) {
    /* cli_finish_output knows more about a failed write than the library does. */
    if (*error && !(write_failure && status == GRIDTUNE_SYSTEM_ERROR))
        print_error(gridtune_error_message(*error));
    g_clear_pointer(error, gridtune_error_free);
    switch (status) {
    case GRIDTUNE_OK:
        return CLI_DONE;
    case GRIDTUNE_BAD_USAGE:
        return CLI_BAD_USAGE;
    case GRIDTUNE_CANCELLED:
        return CLI_INTERRUPTED;
    default:
        return CLI_FAILED;
    }
}
