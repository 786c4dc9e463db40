/* A macro's value as a string literal, such as a library's version number. */
#ifndef PLUGINS_COMMON_TEXT_OF_H
#define PLUGINS_COMMON_TEXT_OF_H

#define TEXT_OF(macro) TEXT_OF_TOKENS(macro)
#define TEXT_OF_TOKENS(tokens) #tokens

#endif
