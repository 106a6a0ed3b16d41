import threading
import time

from manifold_core.runtime.fair_lock import FairLock


def lined_up(lock, count, order, patient=()):
    def visit(number):
        with lock.held(600 * (number in patient)):
            order.append(number)

    threads = [threading.Thread(target=visit, args=(number,)) for number in range(count)]
    for number, thread in enumerate(threads):
        thread.start()
        while len(lock._waiting) <= number and thread.is_alive():
            time.sleep(0.001)
    return threads


def test_threads_go_in_order_of_arrival_unless_they_are_patient():
    lock, order = FairLock(seconds=600), []
    with lock.held():
        threads = lined_up(lock, 6, order, patient=(0, 3))
        assert order == []
        lock.release()
        for thread in threads:
            thread.join()
    assert order == [1, 2, 4, 5, 0, 3]


def test_a_slow_holder_does_not_hold_the_others_up():
    lock, order = FairLock(seconds=0.05), []
    with lock.held():
        for thread in lined_up(lock, 3, order):
            thread.join(120)
        assert sorted(order) == [0, 1, 2]


def test_a_second_holder_need_not_wait():
    lock, order = FairLock(seconds=600, holders=2), []
    with lock.held():
        lined_up(lock, 1, order)[0].join(120)
        assert order == [0]
