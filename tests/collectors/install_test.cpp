#include "tests/collectors/recorded.h"

#include <QDir>

using namespace reckon;
using namespace reckon::test;

// Installs the build, moves the tree, and uses it as another project would.
class InstallTest : public QObject {
    Q_OBJECT

    // The script sees the moved tree as $1, a C source as $2 and a folder to work in as $3.
    Outcome shell(const std::string& script) const {
        return Child({"sh", "-ec", script, "sh", m_box.path("moved"), sourcePath("tests/workloads/plain_c.c"),
                      m_box.path("")})
            .finish();
    }

    void verifyRecords(const std::string& program, const std::string& span) const {
        const Outcome outcome =
            Child({m_box.path("moved/bin/reckon"), "record", "-o", m_box.capturePath(), "--", program}).finish();
        VERIFY_STATUS(outcome, 0);
        QCOMPARE(m_box.spansStored(span), 1);
    }

    const Sandbox m_box;

private slots:
    void initTestCase() {
        const Outcome outcome =
            Child({"cmake", "--install", programPath(".."), "--prefix", m_box.path("first")}).finish();
        VERIFY_STATUS(outcome, 0);
        QVERIFY(
            QDir().rename(QString::fromStdString(m_box.path("first")), QString::fromStdString(m_box.path("moved"))));
    }

    void buildsWithPkgConfig() {
        const Outcome outcome = shell(R"(cc -std=c89 -pedantic -Wall -Wextra -Werror "$2" -o "$3/app" \
            $(PKG_CONFIG_PATH="$1/lib/pkgconfig" pkg-config --cflags --libs reckon))");
        VERIFY_STATUS(outcome, 0);
        verifyRecords(m_box.path("app"), "main");
    }

    void buildsWithCMake() {
        writeFile(m_box.path("CMakeLists.txt"), R"(cmake_minimum_required(VERSION 3.16)
            project(App C)
            find_package(Reckon REQUIRED)
            add_executable(app "${SOURCE}")
            target_link_libraries(app PRIVATE Reckon::client))");
        const Outcome outcome = shell(R"(cmake -G Ninja -S "$3" -B "$3/build" -DCMAKE_PREFIX_PATH="$1" -DSOURCE="$2"
            cmake --build "$3/build")");
        VERIFY_STATUS(outcome, 0);
        verifyRecords(m_box.path("build/app"), "main");
    }

    void theMacrosCanBeCompiledAway() {
        writeFile(m_box.path("scoped.cpp"), R"(#include <reckon/reckon.h>
            int main(int count, char** words) {
                RECKON_RUN("run");
                RECKON_SCOPE(words[0]);
                RECKON_COUNTER("count", count);
                RECKON_BEGIN("literal"); RECKON_END();
            })");
        const Outcome outcome = shell(R"(cd "$3"; flags="-std=c++11 -pedantic -Wall -Wextra -Wold-style-cast -Werror"
            c++ $flags -I"$1/include" -fsyntax-only scoped.cpp
            c++ $flags -I"$1/include" -DRECKON_DISABLE scoped.cpp -o scoped && ./scoped)");
        VERIFY_STATUS(outcome, 0);
    }

    void collectorsAreFoundInTheMovedTreeAndNeedOnlyLibc() {
        verifyRecords(workloadPath("nvtx_stand_in"), "epoch");
        const Outcome preloaded = shell(R"("$1/bin/reckon" run -- cat /proc/self/maps)");
        VERIFY_CONTAINS(preloaded.out, m_box.path("moved/lib/reckon/libreckon-preload.so"));
        const Outcome needed = shell(R"(ldd "$1/lib/reckon/libreckon-nvtx.so")");
        VERIFY_CONTAINS(needed.out, m_box.path("moved"));
        QVERIFY2(needed.out.find("stdc++") == std::string::npos, needed.out.c_str());
        const Outcome exported = shell(R"(nm -D --defined-only -j "$1/lib/reckon/libreckon-nvtx.so")");
        QCOMPARE(exported.out, "InitializeInjectionNvtx2\nInitializeInjectionNvtxExtension\n");
    }
};

RECKON_TEST(InstallTest)
#include "install_test.moc"
