//! iceoryx2's publish-subscribe as four C functions, for bench/peers/iceoryx2.cpp. Any failure aborts.

use std::ffi::{CStr, c_char};

use iceoryx2::port::{publisher::Publisher, subscriber::Subscriber};
use iceoryx2::prelude::*;
use iceoryx2::service::port_factory::publish_subscribe;

/// Opens the service `name`, which keeps its files in `folder` and loses nothing. It is never closed.
fn open(
    folder: *const c_char,
    name: *const c_char,
    capacity: usize,
) -> &'static publish_subscribe::PortFactory<ipc::Service, [u8], ()> {
    let [folder, name] = [folder, name].map(|text| unsafe { CStr::from_ptr(text) });
    set_log_level(LogLevel::Error);
    let mut config = Config::default();
    config
        .global
        .set_root_path(&Path::new(folder.to_bytes()).unwrap());
    config.global.prefix = FileName::new(name.to_bytes()).unwrap();
    let node = NodeBuilder::new()
        .config(&config)
        .signal_handling_mode(SignalHandlingMode::Disabled)
        .create::<ipc::Service>()
        .unwrap();
    let service = Box::leak(Box::new(node))
        .service_builder(&"bench".try_into().unwrap())
        .publish_subscribe::<[u8]>()
        .max_publishers(1)
        .max_subscribers(1)
        .history_size(0)
        .subscriber_max_buffer_size(capacity)
        .enable_safe_overflow(false)
        .open_or_create()
        .unwrap();
    Box::leak(Box::new(service))
}

/// Waits for the subscriber, since what is sent before it comes is dropped.
#[unsafe(no_mangle)]
extern "C" fn open_publisher(
    folder: *const c_char,
    name: *const c_char,
    capacity: usize,
    size: usize,
) -> Box<Publisher<ipc::Service, [u8], ()>> {
    let service = open(folder, name, capacity);
    while service.dynamic_config().number_of_subscribers() == 0 {
        std::thread::yield_now();
    }
    let builder = service.publisher_builder().initial_max_slice_len(size);
    Box::new(
        builder
            .backpressure_strategy(BackpressureStrategy::RetryUntilDelivered)
            .create()
            .unwrap(),
    )
}

#[unsafe(no_mangle)]
extern "C" fn open_subscriber(
    folder: *const c_char,
    name: *const c_char,
    capacity: usize,
) -> Box<Subscriber<ipc::Service, [u8], ()>> {
    Box::new(
        open(folder, name, capacity)
            .subscriber_builder()
            .create()
            .unwrap(),
    )
}

#[unsafe(no_mangle)]
extern "C" fn send_copy(publisher: &Publisher<ipc::Service, [u8], ()>, from: *const u8, size: usize) {
    let mut sample = publisher.loan_slice_uninit(size).unwrap();
    unsafe {
        from.copy_to_nonoverlapping(sample.payload_mut().as_mut_ptr().cast(), size);
        sample.assume_init().send().unwrap();
    }
}

/// Polls until a message comes.
#[unsafe(no_mangle)]
extern "C" fn receive_copy(subscriber: &Subscriber<ipc::Service, [u8], ()>, into: *mut u8, size: usize) {
    loop {
        if let Some(sample) = subscriber.receive().unwrap() {
            return unsafe { std::slice::from_raw_parts_mut(into, size) }.copy_from_slice(sample.payload());
        }
    }
}
