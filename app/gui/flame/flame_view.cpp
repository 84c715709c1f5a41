// Placeholder that lets the window link; the drawing follows.
#include "app/gui/flame/flame_view.h"
namespace reckon {
FlameView::FlameView(QWidget* parent)
    : QWidget(parent) {}
FlameView::~FlameView() = default;
void FlameView::setSlice(std::shared_ptr<const Slice>) {}
void FlameView::setSelectedName(NameId) {}
void FlameView::setSearchText(const QString&) {}
void FlameView::stepToMatch(int) {}
QSize FlameView::pictureSize() const {
    return size();
}
void FlameView::renderTo(QPainter&) {}
} // namespace reckon
