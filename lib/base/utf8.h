/* UTF-8, strictly: no overlong forms, no surrogates, nothing past U+10FFFF. */

#ifndef UTF8_H
#define UTF8_H

#include <stddef.h>
#include <stdint.h>

size_t utf8_decode(const char *, size_t, uint32_t *);
size_t utf8_encode(uint32_t, char[4]);
size_t utf8_span(const char *, size_t);

#endif
