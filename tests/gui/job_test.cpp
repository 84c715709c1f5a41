#include "app/gui/jobs/job.h"
#include "tests/support/registry.h"

#include <QSemaphore>
#include <QThread>

using namespace reckon;

class JobTest : public QObject {
    Q_OBJECT

private slots:
    void worksOffThisThreadAndDeliversOnIt() {
        Job job;
        QThread* worker = nullptr;
        QThread* receiver = nullptr;
        job.start([] { return QThread::currentThread(); },
                  [&](QThread* result) {
                      worker = result;
                      receiver = QThread::currentThread();
                  });
        QTRY_VERIFY(!Job::anyRunning());
        QVERIFY(worker != nullptr && worker != thread());
        QCOMPARE(receiver, thread());
    }

    void dropsAStaleResult() {
        Job job;
        QList<int> results;
        const auto finished = std::make_shared<QSemaphore>();
        job.start([finished] { return finished->release(), 1; }, [&](int result) { results.append(result); });
        finished->acquire();
        job.start([] { return 2; }, [&](int result) { results.append(result); });
        QTRY_VERIFY(!job.running());
        QCoreApplication::processEvents();
        QCOMPARE(results, QList<int>{2});
    }

    void cancelsWhenDestroyed() {
        bool delivered = false;
        const auto steps = std::make_shared<QSemaphore>();
        auto job = std::make_unique<Job>();
        const auto untilCancelled = [steps](const Cancelled& cancelled) {
            steps->release();
            while (!cancelled)
                QThread::msleep(1);
            steps->release();
            return 0;
        };
        job->start(untilCancelled, [&](int) { delivered = true; });
        steps->acquire();
        job.reset();
        QVERIFY(steps->tryAcquire(1, 30'000));
        QTest::qWait(20);
        QVERIFY(!delivered && !Job::anyRunning());
    }

    void reportsWhatWasThrown() {
        Job job;
        QString error;
        job.start([]() -> int { throw std::runtime_error("no luck"); }, [](int) {},
                  [&](const QString& text) { error = text; });
        QTRY_COMPARE(error, QString("no luck"));
    }
};

RECKON_TEST(JobTest)
#include "job_test.moc"
