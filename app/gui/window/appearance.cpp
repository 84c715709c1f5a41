#include "app/gui/window/appearance.h"

#include "app/gui/theme/theme.h"

#include <QApplication>
#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusPendingCallWatcher>
#include <QDBusVariant>
#include <QPainter>
#include <QProxyStyle>
#include <QSettings>
#include <QStyleOption>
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

// Fusion is the one style that takes all of its colours from the palette.
class QuietFusion : public QProxyStyle {
public:
    QuietFusion()
        : QProxyStyle("Fusion") {}

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* extra) const override {
        return hint == SH_DialogButtonBox_ButtonsHaveIcons ? 0 : QProxyStyle::styleHint(hint, option, widget, extra);
    }

    int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override {
        if (metric == PM_ScrollBarExtent)
            return 12;
        // Qt widens the grip of so thin a handle by itself.
        return metric == PM_SplitterWidth ? 1 : QProxyStyle::pixelMetric(metric, option, widget);
    }

    void drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override {
        if (element == CE_Splitter)
            painter->fillRect(option->rect, option->palette.mid());
        else
            QProxyStyle::drawControl(element, option, painter, widget);
    }

    // Fusion's outline is darker than the window, which cannot be seen on a dark one.
    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        if (element != PE_IndicatorCheckBox || !Theme(option->palette).dark)
            return;
        painter->save();
        painter->setPen(option->palette.placeholderText().color());
        painter->setBrush(Qt::NoBrush);
        painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
        painter->restore();
    }

    // A scroll bar is only its handle: in Fusion's, the handle and the groove are hard to tell apart.
    void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                            const QWidget* widget) const override {
        if (control != CC_ScrollBar)
            return QProxyStyle::drawComplexControl(control, option, painter, widget);
        const Theme theme(option->palette);
        painter->save();
        painter->fillRect(option->rect, theme.background);
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(Qt::NoPen);
        painter->setBrush(mix(theme.background, theme.text, option->state.testFlag(State_MouseOver) ? 0.5 : 0.28));
        painter->drawRoundedRect(subControlRect(control, option, SC_ScrollBarSlider, widget).adjusted(3, 3, -3, -3), 3,
                                 3);
        painter->restore();
    }
};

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
    QApplication::setStyle(new QuietFusion);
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
    bus.connect({}, portalPath, portalInterface, "SettingChanged", this, SLOT(settingChanged(QDBusMessage)));
    QDBusMessage question = QDBusMessage::createMethodCall(portalService, portalPath, portalInterface, "Read");
    question << QString(portalGroup) << QString(portalKey);
    auto* answer = new QDBusPendingCallWatcher(bus.asyncCall(question), this);
    connect(answer, &QDBusPendingCallWatcher::finished, this, [this, answer] {
        if (!answer->isError())
            prefer(answer->reply().arguments().value(0));
        answer->deleteLater();
    });
}

void Appearance::settingChanged(const QDBusMessage& signal) {
    const QVariantList arguments = signal.arguments();
    if (arguments.value(0).toString() == portalGroup && arguments.value(1).toString() == portalKey)
        prefer(arguments.value(2));
}

void Appearance::prefer(QVariant preference) {
    // The signal wraps its value in one variant, and the answer to Read in two.
    while (preference.metaType() == QMetaType::fromType<QDBusVariant>())
        preference = preference.value<QDBusVariant>().variant();
    m_desktopDark = preference.toUInt() == prefersDark || (preference.toUInt() != prefersLight && m_platformDark);
    apply();
}

void Appearance::apply() {
    const QPalette palette = paletteFor(m_scheme == Scheme::System ? m_desktopDark : m_scheme == Scheme::Dark);
    QApplication::setPalette(palette);
    QToolTip::setPalette(palette);
}

} // namespace reckon
