#include "app/gui/window/appearance.h"

#include "app/gui/theme/theme.h"

#include <QApplication>
#include <QDBusConnection>
#include <QDBusPendingReply>
#include <QPalette>
#include <QSettings>
#include <QToolTip>

namespace reckon {
namespace {

constexpr const char* schemeKey = "window/scheme";
constexpr std::array<const char*, 3> schemeNames = {"system", "light", "dark"};

constexpr const char* portalService = "org.freedesktop.portal.Desktop";
constexpr const char* portalPath = "/org/freedesktop/portal/desktop";
constexpr const char* portalInterface = "org.freedesktop.portal.Settings";
constexpr const char* portalGroup = "org.freedesktop.appearance";
constexpr const char* portalKey = "color-scheme";
constexpr unsigned prefersDark = 1;
constexpr unsigned prefersLight = 2;

QPalette paletteFor(bool dark) {
    const QColor base(dark ? 0x1c1e22 : 0xffffff);
    const QColor window(dark ? 0x26292e : 0xf3f4f6);
    const QColor text(dark ? 0xdfe2e6 : 0x1d2025);
    const QColor button(dark ? 0x30343a : 0xf6f7f8);
    QPalette palette(button, window);
    palette.setColor(QPalette::Base, base);
    for (const auto role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText, QPalette::HighlightedText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, mix(window, text, 0.42));
    }
    const Theme theme(palette);
    palette.setColor(QPalette::AlternateBase, theme.band);
    palette.setColor(QPalette::Mid, theme.grid);
    palette.setColor(QPalette::PlaceholderText, theme.mutedText);
    // A tint, so that swatches, bars and coloured text stay readable in a selected row.
    palette.setColor(QPalette::Highlight, mix(base, theme.accent, dark ? 0.34 : 0.24));
    palette.setColor(QPalette::Link, theme.accent);
    palette.setColor(QPalette::ToolTipBase, dark ? button : base);
    palette.setColor(QPalette::ToolTipText, text);
    return palette;
}

} // namespace

Appearance::Appearance()
    : m_platformDark(Theme(QApplication::palette()).dark
                     || qEnvironmentVariable("GTK_THEME").contains("dark", Qt::CaseInsensitive))
    , m_desktopDark(m_platformDark) {
    const QString saved = QSettings().value(schemeKey).toString();
    for (const Scheme scheme : {Scheme::Light, Scheme::Dark}) {
        if (saved == schemeNames[static_cast<std::size_t>(scheme)])
            m_scheme = scheme;
    }
    // The one style that takes all of its colours from the palette.
    QApplication::setStyle("Fusion");
    apply();
}

void Appearance::setScheme(Scheme scheme) {
    m_scheme = scheme;
    QSettings().setValue(schemeKey, schemeNames[static_cast<std::size_t>(scheme)]);
    apply();
}

void Appearance::followDesktop(QDBusConnection bus) {
    if (!bus.isConnected())
        return;
    bus.connect({}, portalPath, portalInterface, "SettingChanged", this,
                SLOT(settingChanged(QString, QString, QDBusVariant)));
    QDBusMessage question = QDBusMessage::createMethodCall(portalService, portalPath, portalInterface, "Read");
    question << QString(portalGroup) << QString(portalKey);
    auto* answer = new QDBusPendingCallWatcher(bus.asyncCall(question), this);
    connect(answer, &QDBusPendingCallWatcher::finished, this, [this, answer] {
        if (const QDBusPendingReply<QDBusVariant> reply = *answer; reply.isValid())
            settingChanged(portalGroup, portalKey, reply.value());
        answer->deleteLater();
    });
}

void Appearance::settingChanged(const QString& group, const QString& key, const QDBusVariant& value) {
    if (group != portalGroup || key != portalKey)
        return;
    // The answer to Read is wrapped in a second variant, and the signal's value is not.
    QVariant inner = value.variant();
    if (inner.canConvert<QDBusVariant>())
        inner = inner.value<QDBusVariant>().variant();
    const unsigned preference = inner.toUInt();
    m_desktopDark = preference == prefersDark || (preference != prefersLight && m_platformDark);
    apply();
}

void Appearance::apply() {
    const QPalette palette = paletteFor(m_scheme == Scheme::System ? m_desktopDark : m_scheme == Scheme::Dark);
    QApplication::setPalette(palette);
    QToolTip::setPalette(palette);
}

} // namespace reckon
