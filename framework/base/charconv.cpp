/* The conversions of number.h. They are in C++ for <charconv>, which rounds as strtod does in much
 * less time, and finds the fewest digits in one pass. */
extern "C" {
#include "base/number.h"
}

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <endian.h>

gt_number_text gt_number_format(double number) {
    gt_number_text result = {};
    bool plain = number == 0 || (std::fabs(number) >= 1e-4 && std::fabs(number) < 1e16);
    std::to_chars(result.text, result.text + sizeof result.text - 1, number,
                  plain ? std::chars_format::fixed : std::chars_format::scientific);
    return result;
}

static constexpr std::uint64_t EACH_BYTE = 0x0101010101010101;

/* Eight letters, the first in the lowest byte, with each digit turned into its value. */
static std::uint64_t eight_digits(const char *text) {
    std::uint64_t word = 0;
    std::memcpy(&word, text, sizeof word);
    return le64toh(word) ^ '0' * EACH_BYTE;
}

static unsigned count_leading_digits(std::uint64_t word) {
    std::uint64_t above_nine = ((word + (0x80 - 10) * EACH_BYTE) | word) & 0x80 * EACH_BYTE;
    return above_nine ? static_cast<unsigned>(__builtin_ctzll(above_nine)) / 8 : 8;
}

/* Most numbers in files have at most eight digits and no exponent, and this reads them in half the
 * time of from_chars. Both sides of its division are exact, so it rounds as strtod does. It reads
 * ten bytes, and returns NULL for any other text. */
static const char *scan_short(const char *text, double *number) {
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};
    std::uint64_t word = eight_digits(text);
    unsigned n_whole = count_leading_digits(word);
    bool has_point = n_whole < 8 && text[n_whole] == '.';
    std::uint64_t fraction = has_point ? UINT64_MAX << 8 * n_whole : 0;
    word = (word & ~fraction) | (eight_digits(text + 1) & fraction);
    unsigned n_digits = count_leading_digits(word);
    const char *end = text + n_digits + has_point;
    if (n_digits == 0 || *end != '\0')
        return nullptr;
    /* Neighbours are joined into numbers of two, four and eight digits. */
    word <<= 8 * (8 - n_digits);
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    word = (word * 10000 + (word >> 32)) & 0xffffffff;
    *number = static_cast<double>(word) / powers[n_digits - n_whole];
    return end;
}

const char *gt_number_scan(const char *text, const char *limit, double *number) {
    /* Signs come at random, so a branch on them would cost nearly as much as all the rest. */
    static const double signs[] = {1, -1};
    bool negative = *text == '-';
    const char *digits = text + (negative | (*text == '+'));
    double size = 0;
    if (const char *end = limit - digits >= 10 ? scan_short(digits, &size) : nullptr) {
        *number = signs[negative] * size;
        return end;
    }
#if _GLIBCXX_RELEASE < 12
    /* These releases take a NUL for a digit, and would scan all the fields up to `limit`. */
    limit = std::min(limit, digits + std::strspn(digits, "0123456789.eE+-"));
#endif
    std::from_chars_result done = std::from_chars(digits, limit, size);
    /* It gives no value out of range, where a number too small to hold is to be zero. */
    if (done.ec == std::errc::result_out_of_range)
        size = std::strtod(digits, nullptr);
    *number = signs[negative] * size;
    if (done.ec == std::errc::invalid_argument || *digits == '-' || !std::isfinite(size))
        return nullptr;
    return done.ptr;
}
