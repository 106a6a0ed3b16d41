import threading
import time

from manifold_core.runtime.fair_lock import FairLock


def lined_up(lock, count, order):
    def visit(number):
        with lock.held():
            order.append(number)

    threads = [threading.Thread(target=visit, args=(number,)) for number in range(count)]
    for number, thread in enumerate(threads):
        thread.start()
        while len(lock._waiting) <= number and thread.is_alive():
            time.sleep(0.001)
    return threads


def test_threads_go_in_order_of_arrival_once_the_holder_releases():
    lock, order = FairLock(seconds=600), []
    with lock.held():
        threads = lined_up(lock, 6, order)
        assert order == []
        lock.release()
        for thread in threads:
            thread.join()
    assert order == [0, 1, 2, 3, 4, 5]


def test_a_slow_holder_does_not_hold_the_others_up():
    lock, order = FairLock(seconds=0.05), []
    with lock.held():
        for thread in lined_up(lock, 3, order):
            thread.join(120)
        assert sorted(order) == [0, 1, 2]
