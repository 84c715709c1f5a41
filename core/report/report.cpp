#include "core/report/report.h"

#include "core/report/exports.h"
#include "core/report/writers.h"

namespace reckon {

const std::vector<ReportFormat>& reportFormats() {
    static const std::vector<ReportFormat> formats{
        {"text", {".txt"}, true, writeTextReport},
        {"json", {".json"}, false, writeJsonReport},
        {"csv", {".csv"}, false, writeCsvReport},
        {"markdown", {".md", ".markdown"}, true, writeMarkdownReport},
        {"html", {".html", ".htm"}, true, writeHtmlReport},
        {"folded", {".folded", ".collapsed"}, false, writeFoldedStacks},
        {"chrome", {".trace"}, false, writeChromeTrace},
    };
    return formats;
}

} // namespace reckon
