#include "tests/gui/canvas_driver.h"

#include "app/gui/jobs/job.h"
#include "tests/support/profile_draft.h"

#include <QAbstractButton>
#include <QLabel>
#include <QTest>

namespace reckon::test {

SharedProfile showcase() {
    ProfileDraft draft;
    ProfileBuilder& builder = draft.builder;
    const TrackId main = draft.track("main");
    const TrackId worker = draft.track("worker");
    const CounterId memory = builder.addCounter({draft.process, "memory"});
    const ProcessId device = builder.addProcess({draft.source, "", "GPU"});
    const ClockId clock = builder.addClock({"gpu"});
    const TrackId queue = builder.addTrack(
        {.process = device, .scope = draft.scope, .domain = Domain::Device, .name = "queue", .clock = clock});
    builder.clockPair(clock, {0, showcaseStart, 20'000});

    constexpr Nanos micro = 1000;
    for (Nanos number = 0; number < 3; ++number) {
        const Nanos own = number * 1000 * micro;
        const Nanos start = showcaseStart + own;
        const RunId run = draft.run("frame " + std::to_string(number + 1), TimeRange{start, start + 1000 * micro},
                                    number == 0 ? "it compiles" : "");
        draft.span(main, "step", start, 1000 * micro, run);
        draft.span(main, "prepare", start + 10 * micro, 300 * micro, run);
        draft.span(main, "<b>tiny</b>", start + 100 * micro, 3, run);
        draft.span(main, "launch", start + 350 * micro, 100 * micro, run);
        draft.span(queue, "_Z4blurPfi", own + 500 * micro, 400 * micro, run);
        builder.link({{main, start + 400 * micro}, {queue, own + 500 * micro}});
        builder.instant(main, start + 950 * micro, builder.name("present"), {});
        builder.sample(memory, start, 100.0 * static_cast<double>(number + 1));
    }
    draft.span(worker, "guessed", showcaseStart + 100 * micro, 500 * micro, 0, flag::estimated);
    draft.span(worker, "overlapping", showcaseStart + 400 * micro, 500 * micro, 0);
    draft.span(worker, "outline", showcaseStart + 1100 * micro, 300 * micro, 1, flag::unmeasured);
    builder.loss({worker, {showcaseStart + 1500 * micro, showcaseStart + 2000 * micro}, 42});
    draft.span(worker, "cut", showcaseStart + 2400 * micro, 500 * micro, 2, flag::unfinished);
    return draft.finish();
}

void finishJobs() {
    if (!QTest::qWaitFor([] { return !Job::anyRunning(); }, 60'000))
        throw std::runtime_error("a job never finished");
    QCoreApplication::processEvents();
}

void showAndSettle(QWidget& widget, QSize size) {
    widget.resize(size);
    widget.show();
    widget.activateWindow();
    if (!QTest::qWaitForWindowExposed(&widget))
        throw std::runtime_error("the window never showed");
    finishJobs();
}

void turnWheel(QWidget* widget, QPoint position, QPoint angle, Qt::KeyboardModifiers modifiers) {
    QWheelEvent event(position, widget->mapToGlobal(position), {}, angle, Qt::NoButton, modifiers, Qt::NoScrollPhase,
                      false);
    QCoreApplication::sendEvent(widget, &event);
}

void dragMouse(QWidget* widget, QPoint from, QPoint to, Qt::KeyboardModifiers modifiers) {
    QTest::mousePress(widget, Qt::LeftButton, modifiers, from);
    QTest::mouseMove(widget, (from + to) / 2);
    QTest::mouseMove(widget, to);
    QTest::mouseRelease(widget, Qt::LeftButton, modifiers, to);
}

void clickButton(QWidget& within, const QString& text) {
    for (QAbstractButton* button : within.findChildren<QAbstractButton*>()) {
        if (button->text() == text && button->isVisible()) {
            QTest::mouseClick(button, Qt::LeftButton);
            return finishJobs();
        }
    }
    throw std::runtime_error("no button " + text.toStdString());
}

QString statusOf(const QWidget& view) {
    return view.findChild<QLabel*>("status")->text();
}

} // namespace reckon::test
