// Placeholder that lets the window link; the drawing follows.
#include "app/gui/timeline/timeline_view.h"
namespace reckon {
TimelineView::TimelineView(QWidget* parent)
    : QWidget(parent) {}
TimelineView::~TimelineView() = default;
void TimelineView::setSlice(std::shared_ptr<const Slice>) {}
void TimelineView::setSelectedName(NameId) {}
void TimelineView::setSelectedSpan(std::optional<SpanRef>) {}
void TimelineView::setSearchText(const QString&) {}
void TimelineView::stepToMatch(int) {}
void TimelineView::revealSpan(SpanRef) {}
void TimelineView::revealRun(RunId) {}
void TimelineView::setVisibleRange(TimeRange) {}
TimeRange TimelineView::visibleRange() const {
    return {};
}
QSize TimelineView::pictureSize() const {
    return size();
}
void TimelineView::renderTo(QPainter&) {}
} // namespace reckon
