#include "core/report/report.h"

#include "core/report/writers.h"

namespace reckon {

const std::vector<ReportFormat>& reportFormats() {
    static const std::vector<ReportFormat> formats{
        {"text", {".txt"}, true, writeTextReport},
        {"json", {".json"}, false, writeJsonReport},
        {"csv", {".csv"}, false, writeCsvReport},
    };
    return formats;
}

} // namespace reckon
