// Lets many Qt Test classes share one executable. End NAME_test.cpp with RECKON_TEST(Class) and its moc include;
// `test_DIR NAME_test [Qt Test arguments]` then runs that file alone, and `test_DIR` runs all.
#pragma once

#include <QTest>

#include <string>

namespace reckon::test {

bool registerTest(const char* file, QObject* (*make)());
int runRegisteredTests(int argc, char** argv);

} // namespace reckon::test

#define RECKON_TEST(Class)                                                                                             \
    static const bool registered##Class = reckon::test::registerTest(__FILE__, []() -> QObject* { return new Class; });

// Qt 6.4 does not print these in a failed QCOMPARE.
template <>
inline char* QTest::toString(const std::string& text) {
    return qstrdup(text.c_str());
}
