#include "app/gui/canvas/surface.h"

#include <cmath>
#include <cstring>

namespace reckon {
namespace {

// `alpha` is out of 256. Red and blue are far enough apart to be mixed in one multiplication.
QRgb blend(QRgb under, QRgb over, std::uint32_t alpha) {
    const std::uint32_t redBlue = ((under & 0xff00ffU) * (256 - alpha) + (over & 0xff00ffU) * alpha) >> 8;
    const std::uint32_t green = ((under & 0xff00U) * (256 - alpha) + (over & 0xff00U) * alpha) >> 8;
    return 0xff000000U | (redBlue & 0xff00ffU) | (green & 0xff00U);
}

} // namespace

const QImage& LabelCache::mask(std::uint64_t key, const QFont& font, double scale,
                               const std::function<QString()>& text) {
    constexpr std::size_t mostLabels = 4096;
    constexpr int widestLabel = 900;
    if (scale != m_scale || font != m_font || m_masks.size() >= mostLabels) {
        clear();
        m_font = font;
        m_scale = scale;
    }
    QImage& mask = m_masks[key];
    if (!mask.isNull())
        return mask;
    const QFontMetrics metrics(font);
    QString shown = text();
    int width = metrics.horizontalAdvance(shown);
    if (width > widestLabel) {
        shown = metrics.elidedText(shown, Qt::ElideRight, widestLabel);
        width = widestLabel;
    }
    // With an alpha channel, text is smoothed in greys and so suits any colour beneath it.
    QImage drawn(QSize(width + 2, metrics.height()) * scale, QImage::Format_ARGB32_Premultiplied);
    drawn.setDevicePixelRatio(scale);
    drawn.fill(Qt::transparent);
    QPainter painter(&drawn);
    painter.setFont(font);
    painter.drawText(0, metrics.ascent(), shown);
    painter.end();
    mask = drawn.convertToFormat(QImage::Format_Alpha8);
    return mask;
}

Surface::Surface(QPainter& painter, const Theme& theme, LabelCache& labels)
    : m_painter(painter)
    , m_theme(theme)
    , m_labels(labels) {
    if (painter.device()->devType() != QInternal::Image)
        return;
    auto* image = static_cast<QImage*>(painter.device());
    m_scale = image->devicePixelRatio();
    m_pixels = reinterpret_cast<QRgb*>(image->bits());
    m_stride = image->bytesPerLine() / 4;
    m_bounds = m_clip = image->rect();
}

QRect Surface::toPixels(const QRectF& area) const {
    const auto pixel = [this](double position) { return qRound(position * m_scale); };
    return {QPoint(pixel(area.left()), pixel(area.top())), QPoint(pixel(area.right()) - 1, pixel(area.bottom()) - 1)};
}

void Surface::setClip(const QRect& area) {
    m_painter.setClipRect(area);
    m_clipArea = area;
    m_clip = area.isEmpty() ? QRect() : toPixels(area) & m_bounds;
}

void Surface::fill(const QRectF& area, const QColor& color) {
    if (const QRectF shown = area & m_clipArea; !shown.isEmpty())
        m_painter.fillRect(shown, color);
}

void Surface::strip(const QRect& area, std::span<const QRgb> colors) {
    if (!m_pixels) {
        for (std::size_t first = 0, last = 0; first < colors.size(); first = last) {
            while (last < colors.size() && colors[last] == colors[first])
                ++last;
            if (colors[first] != 0)
                fill(QRect(area.left() + static_cast<int>(first), area.top(), static_cast<int>(last - first),
                           area.height()),
                     QColor(colors[first]));
        }
        return;
    }
    QRect whole = toPixels(area);
    whole.setWidth(static_cast<int>(colors.size()));
    const QRect shown = whole & m_clip;
    if (shown.isEmpty())
        return;
    QRgb* const top = pixelsAt(shown.left(), shown.top());
    const QRgb* const source = colors.data() + (shown.left() - whole.left());
    for (int column = 0, width = shown.width(); column < width; ++column)
        top[column] = source[column] | (top[column] & -static_cast<QRgb>(source[column] == 0));
    for (int y = shown.top() + 1; y <= shown.bottom(); ++y)
        std::memcpy(pixelsAt(shown.left(), y), top, static_cast<std::size_t>(shown.width()) * sizeof(QRgb));
}

void Surface::label(const QRectF& box, const QColor& color, std::uint64_t key, const std::function<QString()>& text) {
    if (!m_pixels)
        return this->text(box, color, text());
    const QImage& mask = m_labels.mask(key, m_painter.font(), m_scale, text);
    const QRect room = toPixels(box);
    const QRect placed(room.left(), room.top() + (room.height() - mask.height()) / 2, mask.width(), mask.height());
    const QRect shown = placed & room & m_clip;
    // A label that is cut fades out. An ellipsis would need a mask for every width.
    const int fade = mask.width() > room.width() ? qRound(10 * m_scale) : 1;
    const int width = shown.width();
    const int fadeFrom = room.right() + 1 - fade - shown.left();
    const QRgb ink = color.rgb();
    for (int y = shown.top(); y <= shown.bottom(); ++y) {
        const uchar* const cover = mask.constScanLine(y - placed.top()) + (shown.left() - placed.left());
        QRgb* const pixels = pixelsAt(shown.left(), y);
        for (int x = 0; x < width; ++x) {
            const int alpha = x > fadeFrom ? cover[x] * (fade + fadeFrom - x) / fade : cover[x];
            pixels[x] = blend(pixels[x], ink, static_cast<std::uint32_t>(alpha));
        }
    }
}

void Surface::text(const QRectF& box, const QColor& color, const QString& text, Qt::Alignment alignment) {
    if (!m_pixels && !m_clipArea.contains(box.center()))
        return;
    const QFontMetricsF metrics(m_painter.font());
    const QString shown = metrics.elidedText(text, Qt::ElideRight, box.width());
    double left = box.left();
    if (alignment != Qt::AlignLeft)
        left += (box.width() - metrics.horizontalAdvance(shown)) / (alignment == Qt::AlignRight ? 1 : 2);
    m_painter.setPen(color);
    m_painter.drawText(QPointF(left, std::round(box.center().y() - metrics.height() / 2 + metrics.ascent())), shown);
}

void Surface::hatch(const QRectF& whole, const QColor& color) {
    const QRectF area = whole & m_clipArea;
    if (m_pixels)
        return m_painter.fillRect(area, QBrush(color, Qt::BDiagPattern));
    // SVG viewers disagree about Qt's patterns.
    constexpr double gap = 8;
    m_painter.setPen(color);
    for (int line = 1; line * gap < area.width() + area.height(); ++line) {
        const double reach = line * gap;
        const double down = std::min(reach, area.height());
        const double across = std::min(reach, area.width());
        m_painter.drawLine(area.topLeft() + QPointF(reach - down, down),
                           area.topLeft() + QPointF(across, reach - across));
    }
}

void Surface::outline(const QRectF& area, const QColor& color, double thickness) {
    fill(QRectF(area.left(), area.top(), area.width(), thickness), color);
    fill(QRectF(area.left(), area.bottom() - thickness, area.width(), thickness), color);
    fill(QRectF(area.left(), area.top(), thickness, area.height()), color);
    fill(QRectF(area.right() - thickness, area.top(), thickness, area.height()), color);
}

} // namespace reckon
