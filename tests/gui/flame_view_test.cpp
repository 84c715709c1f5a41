#include "app/gui/flame/flame_canvas.h"
#include "app/gui/flame/flame_view.h"
#include "tests/gui/canvas_driver.h"
#include "tests/support/registry.h"

#include <QComboBox>
#include <QTreeWidget>

using namespace reckon;
using namespace reckon::test;

class FlameViewTest : public QObject {
    Q_OBJECT

    std::unique_ptr<FlameView> m_view;
    FlameCanvas* m_canvas = nullptr;
    SharedProfile m_profile;
    QString m_picked;

    void open(SharedProfile profile, Selection selection = {}) {
        m_profile = std::move(profile);
        m_view->setSlice(std::make_shared<Slice>(m_profile, selection));
        finishJobs();
    }

    const FlameFrame& frame(std::string_view name) const {
        const auto found = std::ranges::find(m_canvas->flames().frames, m_profile->names.find(name), &FlameFrame::name);
        if (found == m_canvas->flames().frames.end())
            throw std::runtime_error("no frame " + std::string(name));
        return *found;
    }

    QPoint at(std::string_view name) const { return m_canvas->boxOf(frame(name)).center().toPoint(); }

    void press(Qt::Key key) {
        QTest::keyClick(m_canvas, key);
        finishJobs();
    }

    void zoomInto(std::string_view name) {
        QTest::mouseDClick(m_canvas->viewport(), Qt::LeftButton, {}, at(name));
        finishJobs();
    }

private slots:
    void init() {
        m_view = std::make_unique<FlameView>();
        m_canvas = m_view->findChild<FlameCanvas*>();
        m_picked.clear();
        connect(m_view.get(), &FlameView::nameSelected, this, [this](NameId name, ScopeId, Domain domain) {
            m_picked =
                QString::fromStdString(std::string(domainName(domain)) + " " + std::string(m_profile->names[name]));
        });
        connect(m_view.get(), &FlameView::selectionCleared, this, [this] { m_picked.clear(); });
        showAndSettle(*m_view);
        open(showcase());
    }

    void cleanup() { m_view.reset(); }

    void clickSelectsAndClears() {
        QTest::mouseClick(m_canvas->viewport(), Qt::LeftButton, {}, at("_Z4blurPfi"));
        QCOMPARE(m_picked, "device _Z4blurPfi");
        QTest::mouseClick(m_canvas->viewport(), Qt::LeftButton, {}, {500, 400});
        QCOMPARE(m_picked, "");
    }

    void zoomsAndComesBackByTheBreadcrumb() {
        zoomInto("prepare");
        QCOMPARE(frame("prepare").width, 1.0);
        clickButton(*m_view, "step");
        QCOMPARE(frame("prepare").width, 0.3);
        clickButton(*m_view, "All");
        QVERIFY(m_canvas->flames().zoom == FlameZoom());
    }

    void aReloadKeepsTheZoom() {
        zoomInto("launch");
        open(showcase(), {.skipWarmup = true});
        QCOMPARE(frame("launch").width, 1.0);
        QCOMPARE(frame("launch").value, 200'000.0);
    }

    void keysWalkAndZoom() {
        for (const Qt::Key key : {Qt::Key_Down, Qt::Key_Down, Qt::Key_Down, Qt::Key_Right})
            press(key);
        QCOMPARE(m_picked, "host launch");
        press(Qt::Key_Return);
        QCOMPARE(frame("launch").width, 1.0);
        press(Qt::Key_Backspace);
        QCOMPARE(frame("launch").width, 0.1);
        press(Qt::Key_Home);
        QVERIFY(frame("step").width < 1);
    }

    void bottomUpPutsCallersBelow() {
        QVERIFY(frame("launch").row > frame("step").row);
        clickButton(*m_view, "Bottom-up");
        QCOMPARE(frame("launch").row, frame("step").row);
        QCOMPARE(frame("step").value, 1'800'000.0);
    }

    void anotherMeasureChangesTheWidths() {
        auto* measures = m_view->findChild<QComboBox*>();
        QTest::keyClick(measures, Qt::Key_End);
        finishJobs();
        QCOMPARE(measures->currentText(), "Calls");
        QCOMPARE(frame("launch").value, 3.0);
    }

    void searchGivesItsShareAndSteps() {
        open(m_profile, {.runs = RunRange{2, 2}});
        m_view->setSearchText("PRE");
        finishJobs();
        QCOMPARE(statusOf(*m_view), "1 name matches");
        QVERIFY(svgOf(*m_view).contains("30.0% matched"));
        m_view->stepToMatch(1);
        QCOMPARE(m_picked, "host prepare");
    }

    void listsCallersAndCallees() {
        QTest::mouseClick(m_canvas->viewport(), Qt::LeftButton, {}, at("prepare"));
        finishJobs();
        QList<QTreeWidget*> lists = m_view->findChildren<QTreeWidget*>();
        std::ranges::sort(lists, std::greater(), &QWidget::accessibleName);
        QVERIFY(lists[0]->isVisible());
        QCOMPARE(lists[0]->topLevelItem(0)->text(0), "step");
        QCOMPARE(lists[1]->topLevelItem(0)->text(0), "<b>tiny</b>");
        QTest::mouseClick(lists[0]->viewport(), Qt::LeftButton, {}, {10, 5});
        QTest::keyClick(lists[0], Qt::Key_Return);
        QCOMPARE(m_picked, "host step");
    }

    void tooltipGivesTheFullName() {
        const QString tip = m_canvas->toolTipAt(at("_Z4blurPfi"));
        QVERIFY2(tip.startsWith("blur\nblur(float*, int)\nTime: 1.20 ms") && tip.contains("3 calls"), qPrintable(tip));
    }

    void drawsANameInItsColour() {
        QCOMPARE(pictureOf(*m_view, 2).pixelColor(at("step") * 2), Theme(m_canvas->palette()).colorOf("step"));
    }

    void anEmptyViewSaysWhy() {
        open(m_profile, {.time = TimeRange{0, 10}});
        QVERIFY(m_canvas->message().startsWith("Nothing ran in the selected"));
    }
};

RECKON_TEST(FlameViewTest)
#include "flame_view_test.moc"
