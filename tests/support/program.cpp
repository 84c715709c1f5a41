#include "tests/support/program.h"

#include "tests/support/paths.h"

#include <QProcess>

namespace reckon::test {

Outcome runReckon(const std::vector<std::string>& arguments, const std::string& input) {
    constexpr int timeoutMillis = 120'000;
    QStringList words;
    for (const std::string& argument : arguments)
        words << QString::fromStdString(argument);
    QProcess process;
    process.start(QString::fromStdString(programPath("reckon")), words);
    process.write(input.data(), std::ssize(input));
    process.closeWriteChannel();
    const bool finished = process.waitForFinished(timeoutMillis) && process.exitStatus() == QProcess::NormalExit;
    return {finished ? process.exitCode() : -1, process.readAllStandardOutput().toStdString(),
            process.readAllStandardError().toStdString()};
}

} // namespace reckon::test
