#include "tests/support/registry.h"

#include <QApplication>
#include <QSettings>
#include <QTemporaryDir>

int main(int argc, char** argv) {
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    // Tests neither read nor change the user's own settings.
    const QTemporaryDir settings;
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, settings.path());
    QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, settings.path());

    const QApplication application(argc, argv);
    QApplication::setOrganizationName("Reckon");
    QApplication::setApplicationName("Reckon");
    return reckon::test::runRegisteredTests(argc, argv);
}
