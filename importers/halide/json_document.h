// The pipelines of a Halide JSON file as plain values, as far as the text goes.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace reckon::halide {

// A pipeline or a Func. Keys that hold neither a number nor one of these are left out.
struct JsonRecord {
    // Where it opens.
    std::size_t offset = 0;
    bool closed = false;
    std::optional<std::string> name;
    std::map<std::string, long double, std::less<>> numbers;
    std::optional<std::vector<std::string>> warnings;
    std::optional<std::vector<JsonRecord>> funcs;

    std::optional<long double> number(std::string_view key) const;
};

struct JsonDocument {
    std::vector<JsonRecord> pipelines;
    // Where the text stops being JSON; its length if it is cut.
    std::optional<std::size_t> errorOffset;
};

// Takes {"pipelines": [...]}, a bare pipeline, an array of pipelines, or several of those in a row.
// Throws Failure at the nesting limit.
JsonDocument parseDocument(std::string text, const std::string& path);

} // namespace reckon::halide
