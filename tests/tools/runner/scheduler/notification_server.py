"""A desktop's notification server on the bus at the given address. It prints each notification as JSON."""

import json
import sys

from PyQt6.QtCore import QCoreApplication, QObject, pyqtClassInfo, pyqtSlot
from PyQt6.QtDBus import QDBusConnection, QDBusMessage


@pyqtClassInfo("D-Bus Interface", "org.freedesktop.Notifications")
class Server(QObject):
    @pyqtSlot(QDBusMessage, result="uint")
    def Notify(self, message):
        application, _, _, title, body, *_ = message.arguments()
        shown = {"signature": message.signature(), "application": application, "title": title, "body": body}
        print(json.dumps(shown), flush=True)
        return 1


application = QCoreApplication([])
bus = QDBusConnection.connectToBus(sys.argv[1], "test")
server = Server()
assert bus.registerObject(
    "/org/freedesktop/Notifications", server, QDBusConnection.RegisterOption.ExportAllSlots
)
assert bus.registerService("org.freedesktop.Notifications")
print("ready", flush=True)
application.exec()
