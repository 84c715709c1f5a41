#include "tests/support/registry.h"

#include <QFileInfo>

#include <map>
#include <memory>

namespace reckon::test {
namespace {

std::map<QString, QObject* (*)()>& registeredTests() {
    static std::map<QString, QObject* (*)()> tests;
    return tests;
}

} // namespace

bool registerTest(const char* file, QObject* (*make)()) {
    return registeredTests().emplace(QFileInfo(QString::fromUtf8(file)).baseName(), make).second;
}

int runRegisteredTests(int argc, char** argv) {
    QStringList arguments(argv, argv + argc);
    const QString only = argc > 1 && !arguments[1].startsWith('-') ? arguments.takeAt(1) : QString();
    if (!only.isEmpty() && !registeredTests().contains(only)) {
        qCritical("%s.cpp registers no test in this executable", qPrintable(only));
        return 1;
    }
    int failures = 0;
    for (const auto& [name, make] : registeredTests()) {
        if (only.isEmpty() || name == only)
            failures += QTest::qExec(std::unique_ptr<QObject>(make()).get(), arguments);
    }
    return failures == 0 ? 0 : 1;
}

} // namespace reckon::test
