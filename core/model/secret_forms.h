// What gives a secret away: the name that it is passed under, or the way in which its issuer spells it.
#pragma once

#include <string_view>

namespace reckon {

// Whether `value` is a secret if it is passed as "--api-key", "dbPassword", "HF_TOKEN" or the like.
bool isSecretSetting(std::string_view name, std::string_view value);

// For the name of a span, where masking a "KEY=users" would merge rows that have nothing to hide. A name with harmless
// meanings then also needs a value that looks generated.
bool isCertainlySecret(std::string_view name, std::string_view value);

// Whether `word` is a token of a well-known service, such as "ghp_" and 36 letters.
bool isIssuedToken(std::string_view word);

// The short option that takes this program's password, such as "-p" for mysql; empty for most programs.
std::string_view passwordOptionOf(std::string_view program);

} // namespace reckon
