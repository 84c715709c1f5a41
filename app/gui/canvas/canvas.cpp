#include "app/gui/canvas/canvas.h"

#include "app/gui/theme/text.h"

#include <QBoxLayout>
#include <QLabel>
#include <QMouseEvent>
#include <QPaintEngine>
#include <QPushButton>
#include <QToolBar>
#include <QToolButton>
#include <QToolTip>

namespace reckon {

Canvas::Canvas(QWidget* parent)
    : QAbstractScrollArea(parent)
    , m_messageLabel(plainLabel())
    , m_wayOut(new QPushButton) {
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::StrongFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setMouseTracking(true);
    viewport()->setAttribute(Qt::WA_OpaquePaintEvent);

    m_messageLabel->setAlignment(Qt::AlignCenter);
    m_messageLabel->setWordWrap(true);
    m_messageLabel->setForegroundRole(QPalette::Text);
    auto* layout = new QVBoxLayout(viewport());
    layout->setSizeConstraint(QLayout::SetNoConstraint);
    layout->addStretch();
    layout->addWidget(m_messageLabel);
    layout->addWidget(m_wayOut, 0, Qt::AlignHCenter);
    layout->addStretch();
    connect(m_wayOut, &QPushButton::clicked, this, &Canvas::wayOutTaken);
    setMessage(tr("Nothing is open."));
}

void Canvas::setMessage(const QString& message, const QString& wayOut) {
    m_message = message;
    m_messageLabel->setText(message);
    m_messageLabel->setVisible(!message.isEmpty());
    m_wayOut->setText(wayOut);
    m_wayOut->setVisible(!wayOut.isEmpty());
    redraw();
}

void Canvas::redraw() {
    m_stale = true;
    m_hover = {};
    viewport()->update();
}

void Canvas::paint(QPainter& painter) {
    const Theme theme(palette());
    painter.setFont(font());
    painter.fillRect(viewport()->rect(), theme.background);
    Surface surface(painter, theme, m_labels);
    surface.setClip(viewport()->rect());
    if (showsPicture())
        paintPicture(surface);
}

void Canvas::paintImage(QImage& image, double scale) {
    const QSize pixels = viewport()->size() * scale;
    if (image.size() != pixels)
        image = QImage(pixels, QImage::Format_RGB32);
    if (image.isNull())
        return;
    image.setDevicePixelRatio(scale);
    QPainter painter(&image);
    paint(painter);
}

void Canvas::renderTo(QPainter& painter) {
    painter.save();
    if (painter.paintEngine()->type() == QPaintEngine::Raster) {
        QImage image;
        paintImage(image, painter.deviceTransform().m11());
        painter.drawImage(0, 0, image);
    } else {
        paint(painter);
    }
    painter.restore();
    painter.save();
    painter.setPen(palette().color(QPalette::Text));
    painter.drawText(viewport()->rect(), Qt::AlignCenter | Qt::TextWordWrap, m_message);
    painter.restore();
}

void Canvas::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    // As part of a larger picture that is being saved.
    if (painter.paintEngine()->type() == QPaintEngine::SVG)
        return paint(painter);
    if (std::exchange(m_stale, false) || m_picture.devicePixelRatio() != devicePixelRatio())
        paintImage(m_picture, devicePixelRatio());
    painter.drawImage(0, 0, m_picture);
    if (!m_hover.isEmpty()) {
        painter.setPen(palette().color(QPalette::Text));
        painter.drawRect(m_hover.adjusted(0.5, 0.5, -0.5, -0.5));
    }
}

bool Canvas::event(QEvent* event) {
    switch (event->type()) {
    case QEvent::FontChange:
        arrange();
        [[fallthrough]];
    case QEvent::PaletteChange:
    case QEvent::FocusIn:
    case QEvent::FocusOut:
        redraw();
        break;
    default:
        break;
    }
    return QAbstractScrollArea::event(event);
}

bool Canvas::viewportEvent(QEvent* event) {
    const bool handled = QAbstractScrollArea::viewportEvent(event);
    if (event->type() == QEvent::Resize) {
        arrange();
        redraw();
    } else if (event->type() == QEvent::Leave) {
        hover(std::nullopt);
    } else if (event->type() == QEvent::MouseMove) {
        const auto* move = static_cast<QMouseEvent*>(event);
        hover(move->buttons() == Qt::NoButton ? std::optional(move->pos()) : std::nullopt);
    } else if (event->type() == QEvent::ToolTip) {
        showToolTip(static_cast<QHelpEvent*>(event)->pos());
        return true;
    }
    return handled;
}

void Canvas::hover(std::optional<QPoint> position) {
    const QRectF box = position && showsPicture() ? hoverBox(*position) : QRectF();
    if (std::exchange(m_hover, box) != box)
        viewport()->update();
    if (position && QToolTip::isVisible())
        showToolTip(*position);
}

void Canvas::showToolTip(QPoint position) {
    const QString text = showsPicture() ? plainToolTip(toolTipAt(position)) : QString();
    QToolTip::showText(viewport()->mapToGlobal(position), text, viewport());
}

QToolBar* makeCanvasToolBar(const QString& accessibleName, QWidget* parent) {
    auto* toolBar = new QToolBar(parent);
    toolBar->setAccessibleName(accessibleName);
    toolBar->setToolButtonStyle(Qt::ToolButtonTextOnly);
    return toolBar;
}

QLabel* addStatusLabel(QToolBar* toolBar) {
    QLabel* label = plainLabel();
    label->setObjectName("status");
    label->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    label->setContentsMargins(6, 0, 6, 0);
    QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    policy.setHorizontalStretch(1);
    label->setSizePolicy(policy);
    toolBar->addWidget(label);
    return label;
}

void makeButtonsFocusable(QToolBar* toolBar) {
    for (QAction* action : toolBar->actions()) {
        if (auto* button = qobject_cast<QToolButton*>(toolBar->widgetForAction(action)))
            button->setFocusPolicy(Qt::TabFocus);
    }
}

} // namespace reckon
