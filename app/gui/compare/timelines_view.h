// One run of each side on two timelines that start together and move as one.
#pragma once

#include "app/gui/compare/compare_view.h"

class QComboBox;
class QLabel;
class QSpinBox;

namespace reckon {

class TimelineView;

class TimelinesView : public CompareView {
    Q_OBJECT

public:
    TimelinesView();

    void setSearchText(const QString& text) override;
    void stepToMatch(int direction) override;
    QWidget* content() override { return m_content; }

signals:
    void flameViewRequested();

private:
    struct Pane {
        TimelineView* timeline = nullptr;
        QSpinBox* number = nullptr;
        QLabel* about = nullptr;
        // Null where the side lacks the scope.
        const Slice* slice = nullptr;
        RunId run = noId;
        // Where the run starts; nothing until both panes are aligned.
        std::optional<Nanos> origin;
    };

    void refresh() override;
    void followChange() override;
    QWidget* buildPane(Side side);
    void showScope();
    void showRun(Side side);
    void align();
    void follow(Side side, TimeRange visible);
    void pickSpan(Side side, SpanRef span);

    QComboBox* m_scope;
    QWidget* m_content;
    Both<Pane> m_panes;
    // Owns the panes' slices, and is what the controls were filled from.
    SharedComparison m_shown;
    // The side that a search steps through.
    Side m_lastUsed = Side::New;
};

} // namespace reckon
