// Lists the recordings and streams that the app has stored, and lets their owner open or delete them.
#pragma once

#include <QDialog>
#include <QFileInfo>

#include <functional>

class QLabel;

namespace reckon {

class GridView;

class KeptFilesDialog : public QDialog {
    Q_OBJECT

public:
    // `growing` gives the paths that are still being written, which are never deleted.
    KeptFilesDialog(QWidget* parent, std::function<QStringList()> growing);

signals:
    void openChosen(const QString& path);

private:
    void refresh();
    void showChoice();
    void openSelected();
    void askToDelete(const QFileInfoList& files);
    void deleteFiles(const QFileInfoList& files);
    // None or one.
    QFileInfoList selected() const;

    std::function<QStringList()> m_growing;
    QFileInfoList m_files;
    GridView* m_list;
    QLabel* m_summary;
    QPushButton* m_open;
    QPushButton* m_delete;
    QPushButton* m_deleteAll;
};

} // namespace reckon
